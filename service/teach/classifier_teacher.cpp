#include "service/teach/classifier_teacher.hpp"

#include "service/base/parallel.hpp"
#include "service/teach/svm_training.hpp"

namespace oresight::teach {
namespace {

constexpr double enough_pieces_a_recording = 10'000;
constexpr std::size_t most_sheets_a_recording = 1000;

/// The first suits most feeds. The others are for classes that differ in few traits, or by a fine line.
constexpr std::array settings_tried{SvmSettings{}, SvmSettings{.focus = 2},
                                    SvmSettings{.focus = 1, .gamma = 2, .cost = 10}};

/// A piece that is known to be there, or that has been found, or both.
struct Specimen {
    std::string name;
    std::size_t fold = 0;
    Example example;
    bool was_found = true;
    /// False for a fragment or a heap, which is learnt from but is no labelled piece.
    bool is_on_trial = true;
};

struct Harvest {
    std::vector<Specimen> specimens;
    std::size_t extra_pieces = 0;
};

Specimen specimen_of(const ReadSheet& read, const Found& found, int class_number, std::string name) {
    return {std::move(name),
            read.sheet->fold(static_cast<double>(found.piece.y) / read.frame.height),
            {found.traits, class_number, found.piece.is_cut}};
}

/// By the strip that holds that place of the sheet.
std::string name_at(const ReadSheet& read, cv::Point place) {
    const auto [first, end] = read.sheet->pairs;
    const int rows = read.frame.height / static_cast<int>(end - first);
    const int strip = std::clamp(place.y / rows, 0, static_cast<int>(end - first) - 1);
    return fmt::format("{} at {}, {}", read.sheet->bucket->name_of(first + static_cast<std::size_t>(strip)),
                       place.x, place.y - strip * rows);
}

Harvest harvest_bucket(const ReadSheet& read, std::span<const Found> pieces, const Finder& finder,
                       bool is_stream) {
    const Sheet& sheet = *read.sheet;
    Harvest harvest;
    if (pieces.empty()) {
        // Strips are recorded whether anything passes or not.
        if (!is_stream) {
            harvest.specimens.push_back(
                {sheet.name(), sheet.fold(), {.class_number = *sheet.class_number}, false});
        }
    } else if (!finder.sizes.is_one_a_frame) {
        for (const Found& found : pieces) {
            harvest.specimens.push_back(
                specimen_of(read, found, *sheet.class_number, name_at(read, {found.piece.x, found.piece.y})));
        }
    } else {
        const Found& stone =
            *std::ranges::max_element(pieces, {}, [](const Found& found) { return found.piece.area; });
        harvest.specimens.push_back(specimen_of(read, stone, *sheet.class_number, sheet.name()));
        harvest.extra_pieces =
            static_cast<std::size_t>(std::ranges::count_if(pieces, [&](const Found& found) {
                return &found != &stone &&
                       !(finder.recipe.pieces->ignores_slivers && found.piece.is_sliver_beside(stone.piece));
            }));
    }
    return harvest;
}

/// The class that most of its cells are labelled with, if any.
std::optional<int> prevailing_class(const Region& region, const cv::Mat1b& classes) {
    std::array<std::int64_t, most_classes + 1> cells{};
    for (const auto& [row, run] : region.runs()) {
        for (int column = run.first; column < run.end; ++column) {
            ++cells.at(classes(static_cast<int>(row), column));
        }
    }
    const auto* most = std::max_element(cells.begin() + 1, cells.end());
    return 3 * *most > 2 * region.extent().area ? std::optional(static_cast<int>(most - cells.begin()) - 1)
                                                : std::nullopt;
}

Harvest harvest_labels(const Feed& feed, const ReadSheet& read, std::span<const Found> pieces, int step) {
    const Sheet& sheet = *read.sheet;
    const std::vector<Polygon>& polygons = sheet.labels->polygons;
    const Size grid = swatch_grid(read.frame, step);
    cv::Mat classes = cv::Mat::zeros(grid.height, grid.width, CV_8U);
    Harvest harvest;
    for (const Polygon& polygon : polygons) {
        polygon.draw(classes, step, feed.class_of(polygon) + 1);
        const cv::Rect2d box = polygon.box();
        harvest.specimens.push_back({name_at(read, (box.tl() + box.br()) / 2),
                                     sheet.fold(),
                                     {.class_number = feed.class_of(polygon)},
                                     false});
    }
    std::vector<bool> is_matched(pieces.size());
    for (const Match& match : match_pieces(polygons, pieces)) {
        Specimen& specimen = harvest.specimens[match.polygon];
        specimen = specimen_of(read, pieces[match.piece], specimen.example.class_number, specimen.name);
        is_matched[match.piece] = true;
    }
    for (std::size_t index = 0; index < pieces.size(); ++index) {
        if (is_matched[index]) continue;
        ++harvest.extra_pieces;
        if (const auto number = prevailing_class(pieces[index].region, classes)) {
            harvest.specimens.emplace_back(specimen_of(read, pieces[index], *number, "")).is_on_trial = false;
        }
    }
    std::erase_if(harvest.specimens,
                  [](const Specimen& specimen) { return specimen.example.class_number < 0; });
    return harvest;
}

class ClassifierTeacher {
public:
    ClassifierTeacher(const Feed& feed, const Finder& finder) : feed_(feed), finder_(finder) {}

    Taught run(const Listener& listener) && {
        gather(listener);
        require_enough();
        listener.begin("training the classifier", 0);
        const SvmSettings settings = cross_validate();

        Recipe& recipe = taught_.recipe = finder_.recipe;
        auto model = std::make_shared<TaughtModel>(*recipe.taught);
        model->classifier = train_without(folds, settings);
        recipe.taught = model;
        recipe.pieces->is_stream = feed_.is_stream();
        recipe.accepted_classes = feed_.accepted();
        taught_.move_limit = [](Recipe& moved, double shift) {
            moved.accept.on(Feature::score).least =
                std::ceil((Classifier::even_score + shift) * 10'000 - 1e-6) / 10'000;
        };
        return std::move(taught_);
    }

private:
    void gather(const Listener& listener) {
        const auto enough =
            static_cast<std::size_t>(enough_pieces_a_recording / finder_.sizes.pieces_a_sheet);
        const auto sheets = feed_.spread(std::clamp(enough, 2 * folds, most_sheets_a_recording));
        listener.begin("measuring the pieces", sheets.size());
        const int step = finder_.recipe.taught->step;
        std::vector<Harvest> harvests(sheets.size());
        taught_.faults = feed_.visit(sheets, step, [&](std::size_t place, const ReadSheet& read) {
            const std::vector<Found> pieces = finder_.find_in(read);
            if (read.sheet->labels) {
                harvests[place] = harvest_labels(feed_, read, pieces, step);
            } else if (read.sheet->class_number) {
                harvests[place] = harvest_bucket(read, pieces, finder_, feed_.is_stream());
            } else {
                harvests[place].extra_pieces = pieces.size();
            }
        });
        for (std::size_t place = 0; place < sheets.size(); ++place) {
            Harvest& harvest = harvests[place];
            std::ranges::move(harvest.specimens, std::back_inserter(specimens_));
            if (sheets[place]->bucket == feed_.empty_bucket()) {
                ++taught_.empty_pairs;
                taught_.false_pieces += harvest.extra_pieces > 0 ? 1 : 0;
            } else {
                taught_.extra_pieces += harvest.extra_pieces;
            }
        }
    }

    [[nodiscard]] bool is_good(const Specimen& specimen) const {
        return feed_.accepted()[static_cast<std::size_t>(specimen.example.class_number)];
    }

    void require_enough() const {
        for (const bool good : {true, false}) {
            const auto found = std::ranges::count_if(specimens_, [&](const Specimen& specimen) {
                return specimen.was_found && is_good(specimen) == good;
            });
            if (found >= static_cast<long>(folds)) continue;
            throw Error(
                "only {} {} pieces were found in {}, and at least {} are needed; record 50 or more, and "
                "check that they stand out from the background",
                found, good ? "good" : "bad",
                (good ? feed_.buckets().front() : feed_.buckets().back())->folder().string(), folds);
        }
    }

    [[nodiscard]] Classifier train_without(std::size_t fold, const SvmSettings& settings) const {
        std::vector<const Example*> examples;
        for (const Specimen& specimen : specimens_) {
            if (specimen.was_found && specimen.fold != fold) examples.push_back(&specimen.example);
        }
        if (examples.empty()) {
            throw Error("the pieces lie in too few frames to be tried on each other; record more");
        }
        return train_classifier(examples, feed_.classes(), finder_.recipe.cameras, settings);
    }

    [[nodiscard]] Trial try_out(const Classifier& classifier, const Specimen& specimen) const {
        Trial trial{.name = specimen.name, .is_good = is_good(specimen), .was_found = specimen.was_found};
        if (!specimen.was_found) return trial;
        Piece piece{.is_cut = specimen.example.is_cut};
        classifier.classify(specimen.example.traits, feed_.accepted(), piece);
        if (piece.is_unknown) return trial;
        trial.margin = piece.score - Classifier::even_score;
        trial.had_its_class = piece.class_number == specimen.example.class_number;
        return trial;
    }

    /// Keeps the trials of the settings that it returns. Others than the first must do better than chance
    /// could.
    SvmSettings cross_validate() {
        std::vector trials(settings_tried.size(), std::vector<Trial>(specimens_.size()));
        for_each_in_parallel(settings_tried.size() * folds, [&](std::size_t, std::size_t task) {
            const Classifier classifier = train_without(task % folds, settings_tried.at(task / folds));
            for (std::size_t index = 0; index < specimens_.size(); ++index) {
                if (specimens_[index].fold == task % folds) {
                    trials[task / folds][index] = try_out(classifier, specimens_[index]);
                }
            }
        });
        std::size_t best = 0;
        for (std::size_t next = 1; next < settings_tried.size(); ++next) {
            double gain = 0;
            double changes = 0;
            for (std::size_t index = 0; index < specimens_.size(); ++index) {
                const int change =
                    int{trials[next][index].had_its_class} - int{trials[best][index].had_its_class};
                gain += change;
                changes += std::abs(change);
            }
            if (gain > 1.3 * std::sqrt(changes)) best = next;
        }
        for (std::size_t index = 0; index < specimens_.size(); ++index) {
            if (specimens_[index].is_on_trial) taught_.trials.push_back(std::move(trials[best][index]));
        }
        return settings_tried.at(best);
    }

    const Feed& feed_;
    const Finder& finder_;
    std::vector<Specimen> specimens_;
    Taught taught_;
};

}  // namespace

Taught teach_classifier(const Feed& feed, const Finder& finder, const Listener& listener) {
    return ClassifierTeacher(feed, finder).run(listener);
}

}  // namespace oresight::teach
