#pragma once

#include "service/daemon/config.hpp"
#include "service/recipe/recipe_reader.hpp"

namespace oresight {

/// The recipes that one lane may run.
class RecipeMenu {
public:
    /// Loads them all. Throws `Error` for one that is bad, or does not suit the lane.
    RecipeMenu(const LaneConfig& lane, RecipeShelf& shelf);

    /// The lane's own recipe is number 0, and those that a PLC may select follow.
    [[nodiscard]] const SharedRecipe& operator[](std::size_t number) const { return recipes_.at(number); }
    [[nodiscard]] std::span<const SharedRecipe> recipes() const { return recipes_; }
    /// For the lane's own recipe, that of its twin in the list, if it has one.
    [[nodiscard]] std::size_t listed_number_of(std::size_t number) const;

    /// Names a selection, until it leaves the list or the lane's own recipe is another file. Empty for 0.
    [[nodiscard]] std::string note_for(std::size_t number) const;
    [[nodiscard]] std::size_t number_in(const std::string& note) const;
    [[nodiscard]] static bool is_note(const std::string& text);

private:
    std::vector<Path> files_;
    std::vector<SharedRecipe> recipes_;
};

}  // namespace oresight
