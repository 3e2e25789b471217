#include "service/daemon/recipe_menu.hpp"

#include <algorithm>

namespace oresight {

RecipeMenu::RecipeMenu(const LaneConfig& lane, RecipeShelf& shelf) : files_{lane.recipe} {
    std::ranges::copy(lane.plc_recipes, std::back_inserter(files_));
    for (Path& file : files_) {
        const Recipe& recipe = *recipes_.emplace_back(shelf.get(file));
        if (recipe.cameras != recipes_.front()->cameras) {
            throw Error("{}: 'cameras' differs from that of lane {}'s own recipe", file.string(), lane.name);
        }
        if (lane.plc.eject_on && !recipe.has_limits()) {
            throw Error(
                "{}: lane {} has 'eject_on', and with no limits under 'accept' every stone would be accepted",
                file.string(), lane.name);
        }
        file = absolute(file).lexically_normal();
    }
}

std::size_t RecipeMenu::listed_number_of(std::size_t number) const {
    const auto twin = std::find(files_.begin() + 1, files_.end(), files_.front());
    return number > 0 || twin == files_.end() ? number : static_cast<std::size_t>(twin - files_.begin());
}

std::string RecipeMenu::note_for(std::size_t number) const {
    return fmt::format("{}\nin place of\n{}\n", files_.at(number).string(), files_.front().string());
}

void RecipeMenu::remember(std::size_t number, const Path& file, Durability durability) const {
    if (number == 0) {
        remove(file);
        return;
    }
    create_directories(file.parent_path());
    write_file(file, note_for(number), durability);
}

std::size_t RecipeMenu::remembered(const Path& file) const {
    if (!exists(file)) return 0;
    const std::string note = read_file(file, megabyte);
    for (std::size_t number = 1; number < files_.size(); ++number) {
        if (note == note_for(number)) return number;
    }

    return 0;
}

}  // namespace oresight
