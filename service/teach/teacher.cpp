#include "service/teach/teacher.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "kernels/cpu/cpu_backend.hpp"
#include "service/base/parallel.hpp"
#include "service/teach/accept_rule.hpp"
#include "service/teach/baseline_survey.hpp"
#include "service/teach/colour_census.hpp"
#include "service/teach/depth_fit.hpp"
#include "service/teach/mosaic_survey.hpp"

namespace oresight::teach {
namespace {

constexpr std::size_t most_pairs_a_bucket = 1000;
constexpr std::size_t fewest_pieces = folds;
constexpr float given_ratio = 2;

/// What the first reading of a pair shows.
struct Sighting {
    const Bucket* bucket = nullptr;
    std::size_t pair = 0;
    Measurement presence;
    Piece piece;
};

double with_three_digits(double value) {
    return std::stod(fmt::format("{:.3g}", value));
}

class Teacher {
public:
    Teacher(const Lesson& lesson, const std::function<void(std::size_t, std::size_t)>& progress)
        : lesson_(lesson), progress_(progress), accept_(open(lesson.accept)), reject_(open(lesson.reject)) {
        if (!lesson.empty.empty()) empty_.emplace(open(lesson.empty));
        if (reject_.sides().size() != accept_.sides().size() ||
            (empty_ && empty_->sides().size() != accept_.sides().size())) {
            throw Error("some of the recordings have back frames, and some have none");
        }
        taught_.recipe.cameras = accept_.recording().cameras();
        taught_.recipe.files = lesson.files;
    }

    Taught run() && {
        views_ = learn_chute(std::array<const Bucket*, 2>{&accept_, &reject_}, empty_ ? &*empty_ : nullptr);
        taught_.recipe.model = model_with({});
        survey(accept_, sightings_);
        survey(reject_, sightings_);
        if (empty_) survey(*empty_, empties_);
        keep_pieces();

        // A rule for each fold, to try on the pieces that it has not seen, and then the one for the recipe.
        const ColourTable background = background_colours();
        const std::optional<BinSet> given = given_bins(background);
        std::vector<AcceptRule> rules(folds + 1);
        std::vector<SharedModel> models(rules.size());
        for_each_in_parallel(rules.size(), [&](std::size_t, std::size_t fold) {
            rules[fold] = choose_rule(pieces_outside(fold), background, given ? &*given : nullptr);
            models[fold] = model_with(cube_of(rules[fold].bins));
        });
        const auto sums = measure(models);
        for (std::size_t fold = 0; fold < rules.size(); ++fold) conclude(fold, rules[fold], sums[fold]);
        if (models.back()->cube.count() == 0) {
            throw Error(
                "colour cannot separate these classes: no colour is more common in one than in the other");
        }
        // Until here, the buckets did the filtering.
        auto model = std::make_shared<Model>(*models.back());
        model->prefilter = lesson_.prefilter;
        taught_.recipe.model = model;
        taught_.recipe.baseline = survey_baseline(std::array<const Bucket*, 2>{&accept_, &reject_}, *model);
        return std::move(taught_);
    }

private:
    Bucket open(const Path& folder) {
        Recording recording(folder, std::nullopt, lesson_.files, NamesFrom::options);
        recording.log_advice();
        // The good pieces come first, and show how the files are to be read.
        if (pairs_to_read_ == 0) {
            const std::string advice = advice_on_black_frames(recording, lesson_.decoding, "--bit-depth ");
            if (!advice.empty()) throw Error("{}", advice);
            taught_.recipe.decoding = with_bayer_patterns(lesson_.decoding, recording, taught_.notes);
        }
        Bucket bucket(folder, std::move(recording), taught_.recipe.decoding, lesson_.prefilter, [this] {
            const std::scoped_lock lock(mutex_);
            progress_(std::min(++pairs_read_, pairs_to_read_), pairs_to_read_);
        });
        pairs_to_read_ += 2 * bucket.recording().spread(most_pairs_a_bucket).size() +
                          bucket.recording().spread(40).size() + bucket.recording().spread(100).size();
        return bucket;
    }

    [[nodiscard]] SharedModel model_with(ColourCube cube) const {
        return std::make_shared<Model>(Model{std::move(cube), views_[Side::front].sampling,
                                             views_[Side::front].mask, views_[Side::back].mask});
    }

    void survey(const Bucket& bucket, std::vector<Sighting>& sightings) {
        const Recipe& recipe = taught_.recipe;
        const auto pairs = bucket.recording().spread(most_pairs_a_bucket);
        std::vector<Sighting> found(pairs.size());
        const auto faults = bucket.visit(pairs, [&](std::size_t place, const Pictures& pictures) {
            ColourCensus census;
            for (const Side side : bucket.sides()) {
                recipe.require_fit(side, pictures[side].view.size);
                census.add(pictures[side].view, views_[side]);
            }
            const Measurement presence =
                cpu_->make_inspector()->inspect({recipe.model, Side::front, pictures[Side::front].view});

            const bool is_good = &bucket == &accept_;
            found[place] = {
                &bucket,
                pairs[place],
                presence,
                {fmt::format("{}/{}", is_good ? "accept" : "reject", bucket.recording().id(pairs[place])),
                 is_good, static_cast<double>(recipe.pixels_in(presence.area)),
                 census.foreground.histogram()}};
            // Whole numbers, so that the order of the threads cannot change the sum.
            const Histogram background = census.background.histogram();
            const std::scoped_lock lock(mutex_);
            for (const auto& [bin, count] : background.counts) {
                background_counts_[bin] += static_cast<std::uint64_t>(count);
            }
            ++pairs_surveyed_;
        });
        taught_.faults.insert(taught_.faults.end(), faults.begin(), faults.end());
        std::ranges::copy_if(found, std::back_inserter(sightings),
                             [](const Sighting& sighting) { return sighting.bucket != nullptr; });
    }

    /// Sets the span limit, and drops the triggers that came with no piece.
    void keep_pieces() {
        const auto area_of = [](const Sighting& sighting) { return sighting.presence.area; };
        std::vector<std::uint32_t> areas(sightings_.size());
        std::ranges::transform(sightings_, areas.begin(), area_of);
        std::ranges::sort(areas);
        const std::uint32_t least_area = std::max(4U, areas[areas.size() * 3 / 4] / 100);
        std::uint32_t shortest = max_frame_side;
        for (const Sighting& sighting : sightings_) {
            if (area_of(sighting) >= least_area) shortest = std::min(shortest, sighting.presence.span);
        }
        std::uint32_t noise = 0;
        for (const Sighting& sighting : empties_) {
            if (sighting.presence.span < shortest) noise = std::max(noise, sighting.presence.span);
        }
        // Nearer to the noise, since a piece that is missed is lost.
        const std::uint32_t limit = taught_.recipe.span_above = noise + (shortest - noise) / 3;
        const auto shows_piece = [limit](const Sighting& sighting) { return sighting.presence.span > limit; };
        taught_.empty_pairs = empties_.size();
        taught_.false_pieces = static_cast<std::size_t>(std::ranges::count_if(empties_, shows_piece));
        taught_.without_piece = std::erase_if(sightings_, std::not_fn(shows_piece));
        // A stray piece in the empty chute must not veto its own colours.
        std::erase_if(empties_, shows_piece);

        for (const Bucket* bucket : {&accept_, &reject_}) {
            if (const auto count =
                    static_cast<std::size_t>(std::ranges::count(sightings_, bucket, &Sighting::bucket));
                count < fewest_pieces) {
                throw Error("{} shows {} pieces with {}, and at least {} are needed; 50 or more are better",
                            (bucket == &accept_ ? lesson_.accept : lesson_.reject).string(), count,
                            presence_rule(taught_.recipe.model->sampling), fewest_pieces);
            }
        }
    }

    [[nodiscard]] ColourTable background_colours() const {
        Histogram sums;
        for (Bin bin = 0; bin < bin_count; ++bin) {
            sums.counts.emplace_back(bin, static_cast<float>(background_counts_[bin]));
        }
        ColourTable table;
        table.add(sums, 1 / static_cast<double>(pairs_surveyed_));
        for (const Sighting& sighting : empties_) {
            table.add(sighting.piece.colours, 1 / static_cast<double>(empties_.size()));
        }
        return table.generalised();
    }

    [[nodiscard]] std::optional<BinSet> given_bins(const ColourTable& background) const {
        if (lesson_.painted.empty() && lesson_.colours.empty()) return std::nullopt;
        ColourCensus census;
        if (!lesson_.painted.empty()) add_painted(census);
        if (!lesson_.colours.empty()) {
            const ColourCube listed = read_cube(lesson_.colours, lesson_.colours_where).cube;
            CubeColumns every_row = lesson_.colours_where;
            for (const auto& condition : std::exchange(every_row.where, {})) {
                every_row.ignored.push_back(condition.first);
            }
            read_cube(lesson_.colours, every_row).cube.for_each([&](Colour colour) {
                (listed.contains(colour) ? census.painted_colours : census.foreground).add(colour, 1);
            });
        }
        return census.painted_colours.generalised().telling_bins(census.foreground.generalised(), background,
                                                                 given_ratio);
    }

    void add_painted(ColourCensus& census) const {
        const Recording masks(lesson_.painted, std::nullopt, lesson_.files, NamesFrom::options);
        for (std::size_t index = 0; index < masks.size(); ++index) {
            const auto pair = accept_.recording().find(masks.id(index));
            if (!pair) {
                throw Error("{} has a mask for {}, and {} has no such frame", lesson_.painted.string(),
                            masks.id(index), lesson_.accept.string());
            }
            const Pictures pictures = accept_.pictures(*pair);
            for (const Side side : accept_.sides()) {
                if (!masks.has(index, side)) continue;
                const GreyPicture painted = decode_mask(masks.frame(index, side).fetch(allocate_pages).bytes);
                if (painted.size != pictures[side].view.size) {
                    throw Error("the painted {} mask for {} does not have its frame's size", name_of(side),
                                masks.id(index));
                }
                census.add(pictures[side].view, views_[side], &painted);
            }
        }
    }

    [[nodiscard]] std::vector<const Piece*> pieces_outside(std::size_t fold) const {
        std::vector<const Piece*> pieces;
        for (std::size_t index = 0; index < sightings_.size(); ++index) {
            if (!is_held_out(index, fold)) pieces.push_back(&sightings_[index].piece);
        }
        return pieces;
    }

    /// Each model's sum for each piece, from the real kernel.
    [[nodiscard]] std::vector<std::vector<double>> measure(std::span<const SharedModel> models) const {
        std::vector sums(models.size(), std::vector<double>(sightings_.size()));
        std::size_t first = 0;
        for (const Bucket* bucket : {&accept_, &reject_}) {
            std::vector<std::size_t> pairs;
            for (const Sighting& sighting : sightings_) {
                if (sighting.bucket == bucket) pairs.push_back(sighting.pair);
            }
            const auto faults = bucket->visit(pairs, [&](std::size_t place, const Pictures& pictures) {
                const auto inspector = cpu_->make_inspector();
                for (const Side side : bucket->sides()) {
                    taught_.recipe.require_fit(side, pictures[side].view.size);
                    for (std::size_t model = 0; model < models.size(); ++model) {
                        sums[model][first + place] +=
                            inspector->inspect({models[model], side, pictures[side].view}).sum;
                    }
                }
            });
            if (!faults.empty()) {
                throw Error("a recording changed while it was being read: {}", faults.front());
            }
            first += pairs.size();
        }
        return sums;
    }

    /// Sets a fold's limit. The last has no pieces to try it on, and is the recipe's.
    void conclude(std::size_t fold, const AcceptRule& rule, std::vector<double> values) {
        std::vector<double> seen;
        for (std::size_t index = 0; index < values.size(); ++index) {
            if (rule.quantity == Quantity::grade) values[index] /= sightings_[index].piece.pixels;
            if (!is_held_out(index, fold)) seen.push_back(values[index]);
        }
        const Cut cut = best_cut(pieces_outside(fold), seen, rule.lists_good_colours);
        for (std::size_t index = 0; index < values.size(); ++index) {
            const Piece& piece = sightings_[index].piece;
            if (is_held_out(index, fold)) {
                taught_.trials.push_back({piece.name, piece.is_good, cut.margin(values[index])});
            }
        }
        if (fold < folds) return;
        Recipe& recipe = taught_.recipe;
        taught_.lists_good_colours = rule.lists_good_colours;
        const double limit = with_three_digits(std::max(cut.limit, 0.0));
        if (rule.quantity == Quantity::grade) {
            Limit& grade = recipe.accept.on(Feature::grade);
            (cut.good_is_above ? grade.least : grade.most) = limit;
        } else if (cut.good_is_above) {
            recipe.accept.on(Feature::sum).least = std::ceil(limit);
        } else {
            recipe.accept.on(Feature::sum).most = std::floor(limit);
        }
    }

    const Lesson& lesson_;
    const std::function<void(std::size_t, std::size_t)>& progress_;
    std::mutex mutex_;
    std::size_t pairs_read_ = 0;
    std::size_t pairs_to_read_ = 0;
    Taught taught_;
    const Bucket accept_;
    const Bucket reject_;
    std::optional<Bucket> empty_;
    const std::shared_ptr<Backend> cpu_ = make_cpu_backend(1);

    Each<Side, CameraView> views_;
    std::vector<Sighting> sightings_;
    std::vector<Sighting> empties_;
    std::vector<std::uint64_t> background_counts_ = std::vector<std::uint64_t>(bin_count);
    std::size_t pairs_surveyed_ = 0;
};

}  // namespace

Taught teach(const Lesson& lesson, const std::function<void(std::size_t, std::size_t)>& progress) {
    return Teacher(lesson, progress).run();
}

}  // namespace oresight::teach
