#include "tools/cli/recipe_text.hpp"

#include <fmt/ranges.h>

#include "service/recipe/limits_yaml.hpp"
#include "service/taught/taught_model.hpp"

namespace oresight::tools {
namespace {

void print_piece_settings(const Recipe& recipe) {
    const Model& model = *recipe.model;
    const PieceSettings& pieces = recipe.pieces.value();
    print_item("  pieces", "{} at step {}, with area > {}{}",
               recipe.has_classifier() ? "against a taught background" : presence_rule(model.sampling),
               model.sampling.step, pieces.area_above, pieces.is_stream ? ", in a stream of strips" : "");
    std::vector<std::string> partings;
    if (pieces.neck > 0) partings.push_back(fmt::format("at necks below {} of their breadth", pieces.neck));
    if (recipe.has_classifier() && recipe.taught->outlining.contact > 0) {
        partings.emplace_back("between materials");
    }
    if (!partings.empty()) print_item("  parted", "{}", fmt::join(partings, ", and "));
    if (pieces.ignores_slivers) print_item("  slivers", "of neighbours at the frame's edge are ignored");
    if (pieces.is_back_apart) {
        print_item("  back view", "apart: it does not lie on the front one");
    } else if (recipe.cameras > 1) {
        print_item("  back view", "{}, moved {} right and {} down",
                   model.mirrors_back ? "mirrored" : "not mirrored", pieces.back_right, pieces.back_down);
    }
}

}  // namespace

void print_recipe(const Recipe& recipe) {
    const Model& model = *recipe.model;
    const Colour low = model.cube.low();
    const Colour high = model.cube.high();
    print_item("  recipe", "{}, hash {}", recipe.name, recipe.hash);
    print_item("  cameras", "{}, with frames of {}", recipe.cameras,
               recipe.frame_size ? to_string(*recipe.frame_size) : "any size that the masks fit");
    if (recipe.files != FileNames{}) print_item("  files", "{}", recipe.files.to_yaml());
    if (recipe.has_classifier()) {
        const Classifier& classifier = recipe.taught->classifier;
        print_item("  classifier", "{}, by {} features and {} support vectors",
                   fmt::join(*classifier.names, ", "), classifier.inputs.size(),
                   classifier.classes.front().weights.size());
    } else {
        print_item("  cube", "{} colours: red {}-{}, green {}-{}, blue {}-{}", model.cube.count(), low.red,
                   high.red, low.green, high.green, low.blue, high.blue);
    }
    for (const Side side : sides_of(recipe.cameras)) {
        if (!recipe.corrects_light(side)) continue;
        print_item(fmt::format("  {} light", name_of(side)), "corrected from {} lit places",
                   recipe.taught->light[side].probes.size());
    }
    for (const Side side : both_sides) {
        if (const auto& mask = model.mask(side)) {
            print_item(fmt::format("  {} mask", name_of(side)), "{} upright, for {}", to_string(mask->size()),
                       model.mask_sums ? "presence and sums" : "presence alone");
        }
    }
    if (model.prefilter) {
        print_item("  prefilter", "{0} {1}x{1}", name_of(model.prefilter->kind), model.prefilter->size);
    }
    if (recipe.class_names) print_item("  classes", "{}", fmt::join(*recipe.class_names, ", "));
    if (recipe.pieces) {
        print_piece_settings(recipe);
    } else {
        print_item("  present", "{} at step {}, with span > {} and area > {}", presence_rule(model.sampling),
                   model.sampling.step, recipe.span_above, recipe.area_above);
    }
    if (recipe.has_classifier()) print_item("  accept", "{}", fmt::join(accepted_class_names(recipe), ", "));
    for (const Limit& limit : recipe.accept.all()) {
        print_item("  accept", "{} {}", limit.subject(recipe.class_names), limit.range());
    }
    if (!recipe.has_limits()) print_item("  accept", "every stone, since no limits are set");
}

}  // namespace oresight::tools
