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

    /// A selection outlasts restarts, until it leaves the list or the lane's own recipe is another file.
    void remember(std::size_t number, const Path& file, Durability durability) const;
    [[nodiscard]] std::size_t remembered(const Path& file) const;

private:
    [[nodiscard]] std::string note_for(std::size_t number) const;

    std::vector<Path> files_;
    std::vector<SharedRecipe> recipes_;
};

}  // namespace oresight
