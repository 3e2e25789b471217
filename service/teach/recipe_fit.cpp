#include "service/teach/recipe_fit.hpp"

#include <algorithm>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cpu/stages.hpp"
#include "service/pieces/stream.hpp"
#include "service/teach/back_view.hpp"
#include "service/teach/depth_fit.hpp"
#include "service/teach/mask_fit.hpp"
#include "service/teach/mosaic_survey.hpp"

namespace oresight::teach {
namespace {

constexpr std::size_t most_pairs = 64;

/// Counts a cube's colours in whole frames, behind the recipe's prefilter.
class Counter {
public:
    explicit Counter(const Model& model)
        : prefilter_(model.prefilter), unmasked_(std::make_shared<Model>(Model{model.cube})) {}

    /// Valid until the next call.
    ImageView filtered(const ImageView& view) {
        return prefilter_ ? cpu::transformed(*prefilter_, view, smooth_) : view;
    }
    std::uint64_t count(const ImageView& filtered, const SharedModel& other = nullptr) {
        return inspector_->inspect({other ? other : unmasked_, Side::back, filtered, Cores::idle}).totals.sum;
    }
    std::uint64_t count(const Payload& payload, const Decoding& decoding) {
        const Picture picture = decode(payload, decoding, allocate_pages);
        return count(filtered(picture.view));
    }

private:
    std::optional<Filter> prefilter_;
    SharedModel unmasked_;
    std::shared_ptr<Backend> cpu_ = make_cpu_backend();
    std::unique_ptr<Inspector> inspector_ = cpu_->make_inspector();
    std::vector<std::uint8_t> smooth_;
};

bool is_far_more(std::uint64_t sum, std::uint64_t than) {
    return sum > 4 * than + 50;
}

/// Frames that are dim and not black may be just that, so for those the cube decides.
std::optional<SpareBits> better_depth(const Recipe& recipe, const Recording& recording, Side side,
                                      Counter& counter) {
    const auto spare = find_spare_bits(recording, side, recipe.decoding);
    if (!spare || spare->are_nearly_black()) return spare;
    Decoding narrower = recipe.decoding_for(side);
    narrower.bit_depth = spare->bit_depth;
    std::uint64_t now = 0;
    std::uint64_t then = 0;
    for (const std::size_t pair : recording.spread(most_pairs)) {
        try {
            const Payload payload = recording.frame(pair, side).fetch(allocate_pages);
            now += counter.count(payload, recipe.decoding_for(side));
            then += counter.count(payload, narrower);
        } catch (const FrameError&) {
            continue;  // it is reported with the other faults
        }
    }
    return is_far_more(then, now) ? spare : std::nullopt;
}

struct BetterPattern {
    SingleChannel pattern;
    std::string advice;
};

std::optional<BetterPattern> better_pattern(const LoadedRecipe& loaded, const Decoding& decoding,
                                            const Recording& recording, Side side, Counter& counter) {
    Each<SingleChannel, std::uint64_t> sums{};
    const auto stated = decoding.for_side(side).single_channel;
    const MosaicSurvey survey(recording, side, decoding, most_pairs, [&](Payload mosaic) {
        for (const SingleChannel pattern : bayer_patterns) {
            mosaic.format = format_of(pattern);
            sums[pattern] += counter.count(mosaic, {});
        }
    });
    const SingleChannel best = std::ranges::max(bayer_patterns, {}, [&](SingleChannel pattern) {
        return std::pair(survey.allows(pattern), sums[pattern]);
    });
    const std::string_view key = side == Side::front ? "single_channel" : "back_single_channel";
    const bool is_bayer = stated && stated != SingleChannel::grey;
    const std::uint64_t now = is_bayer ? sums[*stated] : 0;
    const bool shows_greens = survey.candidates().has_value();
    if (stated == SingleChannel::grey && !shows_greens) return std::nullopt;
    if (!is_far_more(sums[best], now)) {
        if (!shows_greens || (is_bayer && survey.allows(*stated))) return std::nullopt;
        return {
            {best, fmt::format("the {} frames are a Bayer mosaic that needs '{}: {}' or {}", name_of(side),
                               key, name_of(best), name_of(with_red_and_blue_swapped(best)))}};
    }
    std::string advice =
        fmt::format("'{}: {}' fits the {} frames far better than {}: {} pixels count", key, name_of(best),
                    name_of(side), stated ? name_of(*stated) : "none", sums[best]);
    if (is_bayer) advice += fmt::format(", not {}", now);
    if (stated == with_red_and_blue_swapped(best)) {
        advice += "; patterns have GenICam's names, in which OpenCV's BayerBG is bayer_rg";
        if (loaded.unconfirmed_cube_order) advice += "; if the pattern is certain, 'cube_order' is wrong";
    }
    return {{best, advice}};
}

/// The decoding under which the frames fit best, so that one wrong setting gives one warning.
Decoding fit_decoding(const LoadedRecipe& loaded, const Recording& recording, Counter& counter,
                      std::vector<std::string>& warnings) {
    const Recipe& recipe = loaded.recipe;
    Decoding decoding = recipe.decoding;
    std::optional<SpareBits> deepest;
    for (const Side side : sides_of(recipe.cameras)) {
        const auto spare = better_depth(recipe, recording, side, counter);
        if (spare && (!deepest || spare->bit_depth > deepest->bit_depth)) deepest = spare;
    }
    if (deepest) {
        warnings.push_back(deepest->advice("bit_depth: ", recipe.decoding.bit_depth.value()));
        decoding.bit_depth = deepest->bit_depth;
    }
    for (const Side side : sides_of(recipe.cameras)) {
        if (auto better = better_pattern(loaded, decoding, recording, side, counter)) {
            warnings.push_back(std::move(better->advice));
            (side == Side::front ? decoding.single_channel : decoding.back_single_channel) = better->pattern;
        }
    }
    return decoding;
}

SharedModel swapped_model(const ColourCube& cube) {
    auto model = std::make_shared<Model>();
    cube.for_each([&](Colour colour) { model->cube.insert(colour.with_red_and_blue_swapped()); });
    return model;
}

std::string cube_advice(const LoadedRecipe& loaded, std::uint64_t as_stated, std::uint64_t swapped) {
    const std::string evidence = fmt::format("{} pixels count, not {}", swapped, as_stated);
    if (!loaded.unconfirmed_cube_order) {
        return "the cube fits far better with red and blue swapped, so its header may be wrong: " + evidence;
    }
    const ChannelOrder stated = *loaded.unconfirmed_cube_order;
    return fmt::format("'cube_order: {}' fits far better than {}: {}",
                       name_of(stated == ChannelOrder::rgb ? ChannelOrder::bgr : ChannelOrder::rgb),
                       name_of(stated), evidence);
}

void fit_back_view(const LoadedRecipe& loaded, const Decoding& decoding, const Recording& recording,
                   std::vector<std::string>& warnings) {
    Recipe recipe = loaded.recipe;
    if (!recipe.pieces || recipe.cameras == 1 || recipe.pieces->is_back_apart) return;
    recipe.decoding = decoding;
    const BackViewSurvey survey(recipe, recording, recipe.is_stream());
    if (const auto best = survey.best(); best && (loaded.lacks_back || survey.contradicts_recipe())) {
        warnings.push_back(fmt::format("under 'pieces', the two cameras' outlines fit '{}'{}",
                                       best->as_yaml(), loaded.lacks_back ? "" : " far better"));
    } else if (!best) {
        warnings.emplace_back(
            "the two cameras' outlines agree in no one way, so these frames cannot confirm 'pieces.back'; "
            "record more pieces, well apart and off the middle");
    }
}

void check_strip_names(const Recording& recording, std::vector<std::string>& warnings) {
    std::vector<std::size_t> breaks;
    for (std::size_t pair = 1; pair < recording.size(); ++pair) {
        const auto before = strip_number(recording.id(pair - 1));
        if (!before || strip_number(recording.id(pair)) != *before + 1) breaks.push_back(pair);
    }
    if (2 * breaks.size() < recording.size()) return;
    warnings.push_back(fmt::format("strip {} follows strip {}; {}", recording.id(breaks.front()),
                                   recording.id(breaks.front() - 1), advice_on_strip_names));
}

}  // namespace

RecipeFit try_on_frames(const LoadedRecipe& loaded, const Recording& recording) {
    const Recipe& recipe = loaded.recipe;
    const SharedModel swapped = swapped_model(recipe.model->cube);
    Counter counter(*recipe.model);

    const std::vector<std::size_t> pairs = recording.spread(most_pairs);
    RecipeFit fit{.pairs_tried = pairs.size(), .warnings = recording.warnings()};
    const Decoding decoding = fit_decoding(loaded, recording, counter, fit.warnings);
    if (recipe.is_stream()) check_strip_names(recording, fit.warnings);
    fit_back_view(loaded, decoding, recording, fit.warnings);
    std::uint64_t sum_as_stated = 0;
    std::uint64_t sum_swapped = 0;
    for (const Side side : sides_of(recipe.cameras)) {
        std::optional<MaskFit> mask_fit;
        std::vector<std::string> faults;
        for (const std::size_t pair : pairs) {
            const Frame frame = recording.frame(pair, side);
            try {
                Picture picture =
                    decode(frame.fetch(allocate_pages), decoding.for_side(side), allocate_pages);
                picture.view = counter.filtered(picture.view);
                sum_as_stated += counter.count(picture.view);
                sum_swapped += counter.count(picture.view, swapped);
                if (!mask_fit) mask_fit.emplace(picture.view.size, recipe.model->sampling);
                mask_fit->add(picture.view);
                recipe.require_fit(side, picture.view.size);
            } catch (const FrameError& error) {
                faults.push_back(fmt::format("{}: {}", frame.id, error.what()));
            }
        }
        if (!faults.empty()) {
            fit.warnings.push_back(fmt::format("{} of {} {} frames are faults, such as {}", faults.size(),
                                               fit.pairs_tried, name_of(side), faults.front()));
        }
        if (const auto& mask = recipe.model->mask(side); mask && mask_fit) {
            if (auto advice = mask_fit->advice(*mask, loaded.mask_rotation, side); !advice.empty()) {
                fit.warnings.push_back(std::move(advice));
            }
        }
    }
    if (is_far_more(sum_swapped, sum_as_stated)) {
        fit.warnings.push_back(cube_advice(loaded, sum_as_stated, sum_swapped));
    } else if (sum_as_stated == 0 && !recipe.has_classifier()) {
        fit.warnings.emplace_back("no pixel of these frames counts, so they cannot confirm the cube");
    }
    return fit;
}

}  // namespace oresight::teach
