#include "tools/cli/recipe_text.hpp"

#include <fmt/ranges.h>

namespace oresight::tools {

void print_recipe(const Recipe& recipe) {
    const Model& model = *recipe.model;
    const Colour low = model.cube.low();
    const Colour high = model.cube.high();
    print_item("  recipe", "{}, hash {}", recipe.name, recipe.hash);
    print_item("  cameras", "{}, with frames of {}", recipe.cameras,
               recipe.frame_size ? to_string(*recipe.frame_size) : "any size that the masks fit");
    if (recipe.files != FileNames{}) print_item("  files", "{}", recipe.files.to_yaml());
    print_item("  cube", "{} colours: red {}-{}, green {}-{}, blue {}-{}", model.cube.count(), low.red,
               high.red, low.green, high.green, low.blue, high.blue);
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
    if (const auto& pieces = recipe.pieces) {
        print_item("  pieces", "{} at step {}, with area > {}{}", presence_rule(model.sampling),
                   model.sampling.step, pieces->area_above,
                   pieces->is_stream ? ", in a stream of strips" : "");
        if (recipe.cameras > 1) {
            print_item("  back view", "{}, moved {} right and {} down",
                       model.mirrors_back ? "mirrored" : "not mirrored", pieces->back_right,
                       pieces->back_down);
        }
    } else {
        print_item("  present", "{} at step {}, with span > {} and area > {}", presence_rule(model.sampling),
                   model.sampling.step, recipe.span_above, recipe.area_above);
    }
    for (const Limit& limit : recipe.accept.all()) {
        print_item("  accept", "{} {}", limit.subject(recipe.class_names), limit.range());
    }
    if (!recipe.has_limits()) print_item("  accept", "every stone, since no limits are set");
}

}  // namespace oresight::tools
