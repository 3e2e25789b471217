#include "service/teach/colour_teacher.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "kernels/cpu/cpu_backend.hpp"
#include "service/base/parallel.hpp"
#include "service/pieces/frame_pieces.hpp"
#include "service/teach/accept_rule.hpp"
#include "service/teach/colour_census.hpp"

namespace oresight::teach {
namespace {

constexpr std::size_t most_pairs_a_bucket = 1000;
constexpr float given_ratio = 2;

/// What the first reading of a pair shows.
struct Sighting {
    const Bucket* bucket = nullptr;
    std::size_t pair = 0;
    std::size_t pieces = 0;
    Stone stone;
};

double with_three_digits(double value) {
    return std::stod(fmt::format("{:.3g}", value));
}

/// With the finder's light, and its way of parting pieces, and no cube yet.
SharedRecipe colour_recipe_like(const Recipe& finder) {
    auto recipe = std::make_shared<Recipe>(finder);
    recipe->model = std::make_shared<Model>();
    recipe->taught = std::make_shared<TaughtModel>(TaughtModel{finder.taught->step, finder.taught->light});
    if (!recipe->corrects_light(Side::front) && !recipe->corrects_light(Side::back)) recipe->taught = nullptr;
    return recipe;
}

class ColourTeacher {
public:
    ColourTeacher(const Lesson& lesson, const Feed& feed, const Finder& finder)
        : lesson_(lesson),
          finder_(finder.recipe),
          blank_(colour_recipe_like(finder.recipe)),
          accept_(feed.buckets().front()->relit_by(blank_)),
          reject_(feed.buckets().back()->relit_by(blank_)) {
        if (const Bucket* empty = feed.empty_bucket()) empty_.emplace(empty->relit_by(blank_));
        taught_.recipe = *blank_;
    }

    Taught run(const Listener& listener) && {
        std::size_t pairs = 0;
        for (const Bucket* bucket : {&accept_, &reject_}) {
            pairs += 2 * bucket->recording().spread(most_pairs_a_bucket).size() +
                     bucket->recording().spread(100).size();
        }
        listener.begin("trying a colour rule", pairs);
        views_ = learn_chute(std::array<const Bucket*, 2>{&accept_, &reject_}, empty_ ? &*empty_ : nullptr);
        taught_.recipe.model = model_with({});
        fit_pieces_to_step();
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
            rules[fold] = choose_rule(stones_outside(fold), background, given ? &*given : nullptr);
            models[fold] = model_with(cube_of(rules[fold].bins));
        });
        if (models.back()->cube.count() == 0) {
            throw Error("none of these colours shows on the pieces and not elsewhere");
        }
        const auto measured = measure(models);
        for (std::size_t fold = 0; fold < rules.size(); ++fold) conclude(fold, rules[fold], measured[fold]);
        // Until here, the buckets did the filtering.
        auto model = std::make_shared<Model>(*models.back());
        model->prefilter = lesson_.prefilter;
        taught_.recipe.model = model;
        return std::move(taught_);
    }

private:
    [[nodiscard]] SharedModel model_with(ColourCube cube) const {
        return std::make_shared<Model>(Model{.cube = std::move(cube),
                                             .sampling = views_[Side::front].sampling,
                                             .front_mask = views_[Side::front].mask,
                                             .back_mask = views_[Side::back].mask,
                                             .lists_cells = true,
                                             .mirrors_back = finder_.model->mirrors_back});
    }

    void fit_pieces_to_step() {
        const int step = views_[Side::front].sampling.step;
        const auto cell = static_cast<std::uint32_t>(finder_.taught->step * finder_.taught->step);
        PieceSettings& pieces = taught_.recipe.pieces.value();
        // Eroding takes a little from each piece.
        pieces.area_above =
            std::max(pieces.area_above * cell * 3 / static_cast<std::uint32_t>(4 * step * step), 2U);
        for (int* shift : {&pieces.back_right, &pieces.back_down}) *shift = *shift / step * step;
    }

    /// By the real kernel.
    [[nodiscard]] Verdict verdict_on(const Pictures& pictures, const SharedModel& model,
                                     Inspector& inspector) const {
        Recipe recipe = taught_.recipe;
        recipe.model = model;
        Each<Side, Inspected> seen;
        for (const Side side : accept_.sides()) {
            recipe.require_fit(side, pictures[side].view.size);
            seen[side] = {inspector.inspect({model, side, pictures[side].view})};
        }
        return judge_frame(recipe, pictures[Side::front].view.size, seen[Side::front], seen[Side::back]);
    }

    void survey(const Bucket& bucket, std::vector<Sighting>& sightings) {
        const auto pairs = bucket.recording().spread(most_pairs_a_bucket);
        std::vector<Sighting> found(pairs.size());
        const auto faults = bucket.visit(pairs, [&](std::size_t place, const Pictures& pictures) {
            const Verdict verdict = verdict_on(pictures, taught_.recipe.model, *cpu_->make_inspector());
            ColourCensus census;
            for (const Side side : bucket.sides()) census.add(pictures[side].view, views_[side]);
            found[place] = {&bucket,
                            pairs[place],
                            verdict.pieces->size(),
                            {bucket.name_of(pairs[place]), &bucket == &accept_, place * folds / pairs.size(),
                             static_cast<double>(verdict.surface), census.foreground.histogram()}};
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

    /// Sets aside the triggers in which no piece is found.
    void keep_pieces() {
        const auto shows_piece = [](const Sighting& sighting) { return sighting.pieces > 0; };
        for (const Sighting& sighting : sightings_) {
            if (shows_piece(sighting)) {
                taught_.extra_pieces += sighting.pieces - 1;
            } else {
                taught_.trials.push_back(
                    {.name = sighting.stone.name, .is_good = sighting.stone.is_good, .was_found = false});
            }
        }
        std::erase_if(sightings_, std::not_fn(shows_piece));
        taught_.empty_pairs = empties_.size();
        // A stray piece in the empty chute must not veto its own colours.
        taught_.false_pieces = std::erase_if(empties_, shows_piece);

        for (const Bucket* bucket : {&accept_, &reject_}) {
            const auto count =
                static_cast<std::size_t>(std::ranges::count(sightings_, bucket, &Sighting::bucket));
            if (count >= folds) continue;
            throw Error("{} shows {} pieces with {}, and at least {} are needed; 50 or more are better",
                        bucket->folder().string(), count, presence_rule(taught_.recipe.model->sampling),
                        folds);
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
            table.add(sighting.stone.colours, 1 / static_cast<double>(empties_.size()));
        }
        return table.generalised();
    }

    [[nodiscard]] std::optional<BinSet> given_bins(const ColourTable& background) const {
        if (!lesson_.gives_colours()) return std::nullopt;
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

    [[nodiscard]] std::vector<const Stone*> stones_outside(std::size_t fold) const {
        std::vector<const Stone*> stones;
        for (const Sighting& sighting : sightings_) {
            if (sighting.stone.fold != fold) stones.push_back(&sighting.stone);
        }
        return stones;
    }

    /// Each sighting's largest piece under each model.
    [[nodiscard]] std::vector<std::vector<Piece>> measure(std::span<const SharedModel> models) const {
        std::vector measured(models.size(), std::vector<Piece>(sightings_.size()));
        std::size_t first = 0;
        for (const Bucket* bucket : {&accept_, &reject_}) {
            std::vector<std::size_t> pairs;
            for (const Sighting& sighting : sightings_) {
                if (sighting.bucket == bucket) pairs.push_back(sighting.pair);
            }
            const auto faults = bucket->visit(pairs, [&](std::size_t place, const Pictures& pictures) {
                const auto inspector = cpu_->make_inspector();
                for (std::size_t model = 0; model < models.size(); ++model) {
                    const Verdict verdict = verdict_on(pictures, models[model], *inspector);
                    if (!verdict.present()) throw FrameError(FaultCode::unreadable, "its piece is gone");
                    measured[model][first + place] = std::ranges::max(*verdict.pieces, {}, &Piece::area);
                }
            });
            if (!faults.empty()) {
                throw Error("a recording changed while it was being read: {}", faults.front());
            }
            first += pairs.size();
        }
        return measured;
    }

    /// Sets a fold's limit. The last has no pieces to try it on, and is the recipe's.
    void conclude(std::size_t fold, const AcceptRule& rule, std::span<const Piece> pieces) {
        const Feature feature = rule.quantity == Quantity::grade ? Feature::grade : Feature::sum;
        const auto value_of = [&](std::size_t index) { return info_of(feature).of(pieces[index], 0); };
        std::vector<double> seen;
        for (std::size_t index = 0; index < pieces.size(); ++index) {
            if (sightings_[index].stone.fold != fold) seen.push_back(value_of(index));
        }
        const Cut cut = best_cut(stones_outside(fold), seen, rule.lists_good_colours);
        for (std::size_t index = 0; index < pieces.size(); ++index) {
            const Stone& stone = sightings_[index].stone;
            if (stone.fold == fold) {
                taught_.trials.push_back({stone.name, stone.is_good, cut.margin(value_of(index))});
            }
        }
        if (fold < folds) return;
        // A sheet or a lump is no stone, whatever its colour.
        taught_.recipe.accept.on(Feature::area).most =
            with_three_digits(5.0 * std::ranges::max(pieces, {}, &Piece::area).area);
        taught_.move_limit = [cut, feature](Recipe& recipe, double shift) {
            const double limit = with_three_digits(std::max(cut.value_at(shift), 0.0));
            Limit& own = recipe.accept.on(feature);
            (cut.good_is_above ? own.least : own.most) = feature == Feature::grade ? std::min(limit, 1.0)
                                                         : cut.good_is_above       ? std::ceil(limit)
                                                                                   : std::floor(limit);
        };
    }

    const Lesson& lesson_;
    const Recipe& finder_;
    const SharedRecipe blank_;
    std::mutex mutex_;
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

Taught teach_colours(const Lesson& lesson, const Feed& feed, const Finder& finder, const Listener& listener) {
    return ColourTeacher(lesson, feed, finder).run(listener);
}

}  // namespace oresight::teach
