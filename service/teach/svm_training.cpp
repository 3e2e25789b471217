#include "service/teach/svm_training.hpp"

#include <map>
#include <opencv2/ml.hpp>

#include "service/base/statistics.hpp"

namespace oresight::teach {
namespace {

/// Training takes time with the square of it.
constexpr std::size_t most_examples = 2000;
constexpr std::size_t most_inputs = 56;

using Examples = std::vector<const Example*>;

std::vector<float> values_of(const Examples& examples, std::size_t trait) {
    std::vector<float> values(examples.size());
    std::ranges::transform(examples, values.begin(),
                           [&](const Example* example) { return example->traits.at(trait); });
    return values;
}

struct Scatter {
    explicit Scatter(cv::InputArray values) {
        cv::Scalar centre;
        cv::Scalar deviation;
        cv::meanStdDev(values, centre, deviation);
        mean = centre[0];
        variance = deviation[0] * deviation[0];
    }

    double mean = 0;
    double variance = 0;
};

/// Its `scale` is larger the more the classes differ in it, in their means or in their spreads. Returns that
/// weight.
double weigh_trait(Classifier::Input& input, std::span<const Examples> by_class, double grain, double focus) {
    std::vector<double> means;
    std::vector<double> spreads;
    double within = 0;
    double chance = 0;
    for (const Examples& examples : by_class) {
        if (examples.empty()) continue;
        const Scatter own(values_of(examples, input.trait));
        const double variance = own.variance + grain * grain / 4;
        means.push_back(own.mean);
        spreads.push_back(std::log(variance) / 2);
        within += variance;
        chance += 0.5 / static_cast<double>(examples.size());
    }
    const auto classes = static_cast<double>(means.size());
    const Scatter between(means);
    const double variance = between.variance + within / classes;
    const auto beyond_chance = [&](double found) {
        return 2 * std::sqrt(std::max(found - chance / classes, 0.0));
    };
    const double weight = std::pow(
        0.1 + beyond_chance(between.variance / variance) + beyond_chance(Scatter(spreads).variance), focus);
    input.centre = static_cast<float>(between.mean);
    input.scale = static_cast<float>(weight / std::sqrt(variance));
    return weight * weight;
}

std::vector<Classifier::Input> choose_inputs(std::span<const Examples> by_class,
                                             std::span<const TraitInfo> traits, const SvmSettings& settings) {
    std::multimap<double, Classifier::Input, std::greater<>> weighed;
    for (std::size_t trait = 0; trait < traits.size(); ++trait) {
        Classifier::Input input{trait};
        const double weight = weigh_trait(input, by_class, traits[trait].grain, settings.focus);
        weighed.emplace(weight, input);
    }
    std::vector<Classifier::Input> inputs;
    double total = 0;
    for (const auto& [weight, input] : weighed) {
        if (inputs.size() == most_inputs || weight < weighed.begin()->first / 100) break;
        inputs.push_back(input);
        total += weight;
    }
    for (Classifier::Input& input : inputs) {
        input.scale *= static_cast<float>(std::sqrt(settings.gamma / total));
    }
    return inputs;
}

/// Few examples show less of how far their class reaches, and so get a wider margin.
void set_ranges(Classifier::Class& own, const Examples& examples, std::span<const TraitInfo> traits) {
    constexpr float no_bound = 1e6;
    Examples whole = examples;
    std::erase_if(whole, [](const Example* example) { return example->is_cut; });
    for (std::size_t trait = 0; trait < traits.size(); ++trait) {
        const std::vector<float> values = values_of(trait < outline_traits ? whole : examples, trait);
        own.usual.push_back(values.empty() ? 0 : median_of(values));
        if (values.empty() || !traits[trait].shows_strangers) {
            own.least.push_back(-no_bound);
            own.most.push_back(no_bound);
            continue;
        }
        const float range = percentile_of(values, 95) - percentile_of(values, 5);
        const float margin =
            (0.6F * range + 3 * traits[trait].grain) * (1 + 12 / static_cast<float>(values.size()));
        own.least.push_back(percentile_of(values, 1) - margin);
        own.most.push_back(percentile_of(values, 99) + margin);
    }
}

/// Support vectors, each once, with their weight in each class's machine.
using Supports = std::map<std::vector<float>, std::array<float, most_classes>>;

/// One class against the rest. Returns its bias.
float train_machine(const cv::Mat1f& points, const cv::Mat1i& is_own, std::size_t number, double cost,
                    Supports& supports) {
    const double own = cv::countNonZero(is_own);
    if (own == 0 || own == points.rows) return own == 0 ? -10 : 10;
    const cv::Ptr<cv::ml::SVM> machine = cv::ml::SVM::create();
    machine->setKernel(cv::ml::SVM::RBF);
    machine->setGamma(1);
    machine->setC(cost);
    machine->setClassWeights(
        (cv::Mat1d(2, 1) << points.rows / (2 * (points.rows - own)), points.rows / (2 * own)));
    machine->setTermCriteria({cv::TermCriteria::COUNT + cv::TermCriteria::EPS, 100'000, 1e-3});
    machine->train(points, cv::ml::ROW_SAMPLE, is_own);

    cv::Mat1d weights;
    cv::Mat1i rows;
    const double offset = machine->getDecisionFunction(0, weights, rows);
    const cv::Mat1f vectors = machine->getSupportVectors();
    // OpenCV's function is positive for the lower label, and has its offset subtracted.
    for (int index = 0; index < static_cast<int>(rows.total()); ++index) {
        const float* vector = vectors[rows(index)];
        supports[{vector, vector + vectors.cols}].at(number) -= static_cast<float>(weights(index));
    }
    return static_cast<float>(offset);
}

}  // namespace

Classifier train_classifier(std::span<const Example* const> examples, const ClassNames& names, int cameras,
                            const SvmSettings& settings) {
    const std::vector<TraitInfo> traits = describe_traits(cameras);
    std::vector<Examples> by_class(names->size());
    for (const Example* example : examples) by_class.begin()[example->class_number].push_back(example);
    Classifier classifier{names, std::vector<Classifier::Class>(names->size()),
                          choose_inputs(by_class, traits, settings)};

    cv::Mat1f points(0, static_cast<int>(classifier.inputs.size()));
    cv::Mat1i numbers;
    for (const Examples& own : by_class) {
        const std::size_t count = std::min(own.size(), most_examples / by_class.size());
        for (std::size_t place = 0; place < count; ++place) {
            const Example& example = *own[place * own.size() / count];
            cv::Mat1f point(1, points.cols);
            std::ranges::transform(classifier.inputs, point[0],
                                   [&](const Classifier::Input& input) { return input.of(example.traits); });
            points.push_back(point);
            numbers.push_back(example.class_number);
        }
    }

    Supports supports;
    for (std::size_t number = 0; number < by_class.size(); ++number) {
        set_ranges(classifier.classes[number], by_class[number], traits);
        cv::Mat1i is_own;
        cv::Mat(numbers == static_cast<int>(number)).convertTo(is_own, CV_32S, 1.0 / 255);
        if (number == 1 && by_class.size() == 2) {
            // With two classes, the second machine is the first one turned round.
            for (auto& [vector, weights] : supports) weights[1] = -weights[0];
            classifier.classes[1].bias = -classifier.classes[0].bias;
        } else {
            classifier.classes[number].bias = train_machine(points, is_own, number, settings.cost, supports);
        }
    }
    for (const auto& [vector, weights] : supports) {
        for (std::size_t input = 0; input < vector.size(); ++input) {
            classifier.inputs[input].supports.push_back(vector[input]);
        }
        for (std::size_t number = 0; number < by_class.size(); ++number) {
            classifier.classes[number].weights.push_back(weights.at(number));
        }
    }
    return classifier;
}

}  // namespace oresight::teach
