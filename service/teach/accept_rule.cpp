#include "service/teach/accept_rule.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace oresight::teach {
namespace {

constexpr std::array ratios{2.0F, 3.0F, 5.0F};

/// Balanced accuracy in which a piece near the limit counts only in part, so that chance ties are rare.
double soft_accuracy(Stones pieces, std::span<const double> values, const Cut& cut) {
    std::array<double, 2> right{};
    std::array<double, 2> counts{};
    for (std::size_t index = 0; index < pieces.size(); ++index) {
        const bool is_good = pieces[index]->is_good;
        const double margin = cut.margin(values[index]) * (is_good ? 1 : -1);
        right.at(is_good ? 1 : 0) += (1 / (1 + std::exp(-8 * margin)) + 1 / (1 + std::exp(-32 * margin))) / 2;
        ++counts.at(is_good ? 1 : 0);
    }
    return (right[0] / std::max(counts[0], 1.0) + right[1] / std::max(counts[1], 1.0)) / 2;
}

/// The class's mean piece, in pixels. By grade, small pieces weigh as much as large ones.
ColourTable mean_colours(Stones pieces, bool is_good, Quantity quantity) {
    const auto count = static_cast<double>(std::ranges::count(pieces, is_good, &Stone::is_good));
    double mean_pixels = 0;
    for (const Stone* piece : pieces) mean_pixels += piece->pixels / static_cast<double>(pieces.size());
    ColourTable table;
    for (const Stone* piece : pieces) {
        if (piece->is_good == is_good) {
            table.add(piece->colours,
                      (quantity == Quantity::grade ? mean_pixels / piece->pixels : 1) / count);
        }
    }
    return table.generalised();
}

/// Always in the same order, and with the same length.
std::vector<AcceptRule> candidates(Stones pieces, const ColourTable& background, const BinSet* given) {
    std::vector<AcceptRule> rules;
    for (const Quantity quantity : {Quantity::grade, Quantity::sum}) {
        if (given != nullptr) {
            rules.insert(rules.end(), {{*given, quantity, true}, {*given, quantity, false}});
            continue;
        }
        const ColourTable good = mean_colours(pieces, true, quantity);
        const ColourTable bad = mean_colours(pieces, false, quantity);
        for (const float ratio : ratios) {
            rules.push_back({good.telling_bins(bad, background, ratio), quantity});
        }
    }
    return rules;
}

std::vector<double> estimates(Stones pieces, const AcceptRule& rule, float gain = 1) {
    std::vector<double> values(pieces.size());
    std::ranges::transform(pieces, values.begin(), [&](const Stone* piece) {
        return piece->colours.count_in(rule.bins, gain) /
               (rule.quantity == Quantity::grade ? piece->pixels : 1);
    });
    return values;
}

double merit_of(const AcceptRule& rule, Stones seen, Stones unseen) {
    // A rule that rests on a shade's exact brightness would fail as the lamps age.
    constexpr std::array gains{0.94F, 1.0F, 1.06F};
    const Cut cut = best_cut(seen, estimates(seen, rule), rule.lists_good_colours);
    double accuracy = 0;
    for (const float gain : gains) {
        accuracy += soft_accuracy(unseen, estimates(unseen, rule, gain), cut) / gains.size();
    }
    // Between rules that are as accurate, the one that rests on more of each piece is safer.
    double share = 0;
    for (const Stone* piece : seen) {
        share += std::min(piece->colours.count_in(rule.bins, 1) / piece->pixels, 1.0) /
                 static_cast<double>(seen.size());
    }
    return accuracy + 0.02 * std::sqrt(share);
}

}  // namespace

double Cut::margin(double value) const {
    return std::log((value + floor) / (limit + floor)) / spread * (good_is_above ? 1 : -1);
}

double Cut::value_at(double margin) const {
    return (limit + floor) * std::exp(margin * spread * (good_is_above ? 1 : -1)) - floor;
}

Cut best_cut(Stones pieces, std::span<const double> values, bool good_is_above) {
    constexpr int steps = 100;
    const auto count = static_cast<double>(values.size());
    // The floor keeps the many pieces with nothing from lying infinitely far away.
    Cut cut{.floor = std::accumulate(values.begin(), values.end(), 0.0) / count / 20 + 1e-9,
            .good_is_above = good_is_above};
    double sum = 0;
    double squares = 0;
    for (const double value : values) {
        sum += std::log(value + cut.floor);
        squares += std::pow(std::log(value + cut.floor), 2);
    }
    cut.spread = std::sqrt(std::max(squares / count - sum * sum / count / count, 1e-6));

    double top_of_lower_class = 0;
    double bottom_of_upper_class = std::ranges::max(values);
    for (std::size_t index = 0; index < values.size(); ++index) {
        if (pieces[index]->is_good == good_is_above) {
            bottom_of_upper_class = std::min(bottom_of_upper_class, values[index]);
        } else {
            top_of_lower_class = std::max(top_of_lower_class, values[index]);
        }
    }
    if (top_of_lower_class < bottom_of_upper_class) {
        cut.limit =
            std::sqrt(std::max(top_of_lower_class, bottom_of_upper_class / 16) * bottom_of_upper_class);
        return cut;
    }

    const auto [least, most] = std::ranges::minmax(values);
    Cut best = cut;
    double best_accuracy = 0;
    for (int step = 1; step < steps; ++step) {
        cut.limit = (least + cut.floor) * std::pow((most + cut.floor) / (least + cut.floor),
                                                   static_cast<double>(step) / steps) -
                    cut.floor;
        if (const double accuracy = soft_accuracy(pieces, values, cut); accuracy > best_accuracy) {
            best = cut;
            best_accuracy = accuracy;
        }
    }
    return best;
}

AcceptRule choose_rule(Stones pieces, const ColourTable& background, const BinSet* given) {
    std::vector<AcceptRule> rules = candidates(pieces, background, given);
    std::vector<double> scores(rules.size());
    for (std::size_t fold = 0; fold < folds; ++fold) {
        std::vector<const Stone*> seen;
        std::vector<const Stone*> unseen;
        for (const Stone* piece : pieces) (piece->fold == fold ? unseen : seen).push_back(piece);
        if (seen.empty() || unseen.empty()) continue;
        auto score = scores.begin();
        for (const AcceptRule& rule : candidates(seen, background, given)) {
            *score++ += merit_of(rule, seen, unseen);
        }
    }
    return std::move(rules.begin()[std::ranges::max_element(scores) - scores.begin()]);
}

}  // namespace oresight::teach
