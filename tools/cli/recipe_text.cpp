#include "tools/cli/recipe_text.hpp"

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
    print_item("  present", "{} at step {}, with span > {} and area > {}", presence_rule(model.sampling),
               model.sampling.step, recipe.span_above, recipe.area_above);
    const std::string sum = limits_text(recipe.sum);
    const std::string grade = limits_text(recipe.grade);
    if (!sum.empty()) print_item("  accept", "sum {}", sum);
    if (!grade.empty()) print_item("  accept", "grade {}", grade);
    if (sum.empty() && grade.empty()) print_item("  accept", "every stone, since no limits are set");
}

}  // namespace oresight::tools
