#include "service/daemon/recipe_menu.hpp"

#include <algorithm>

#include "service/daemon/nozzle_config.hpp"

namespace oresight {
namespace {

constexpr std::string_view in_place_of = "\nin place of\n";

}  // namespace

RecipeMenu::RecipeMenu(const LaneConfig& lane, RecipeShelf& shelf) : files_{lane.recipe} {
    std::ranges::copy(lane.plc_recipes, std::back_inserter(files_));
    for (Path& file : files_) {
        const Recipe& recipe = *recipes_.emplace_back(shelf.get(file));
        if (recipe.cameras != recipes_.front()->cameras) {
            throw Error("{}: 'cameras' differs from that of lane {}'s own recipe", file.string(), lane.name);
        }
        if (const auto* rig = std::get_if<RigSettings>(&lane.source);
            rig != nullptr && rig->count != recipe.cameras) {
            throw Error("{}: it is for 'cameras: {}', and lane {} has {}", file.string(), recipe.cameras,
                        lane.name, rig->count);
        }
        if (std::holds_alternative<RigSettings>(lane.source) &&
            recipe.is_stream() != recipes_.front()->is_stream()) {
            throw Error("{}: 'stream' differs from that of lane {}'s own recipe", file.string(), lane.name);
        }
        if (recipe.files != FileNames{} && recipe.files != recipes_.front()->files) {
            throw Error("{}: 'files' differs from that of lane {}'s own recipe", file.string(), lane.name);
        }
        if ((lane.policy.eject_on || lane.nozzles) && !recipe.has_limits()) {
            throw Error(
                "{}: lane {} has 'eject_on', and with no limits under 'accept' every stone would be accepted",
                file.string(), lane.name);
        }
        try {
            if (lane.nozzles) require_fit_for_nozzles(lane, recipe);
        } catch (const Error& error) {
            throw Error("{}: {}", file.string(), error.what());
        }
        file = absolute(file).lexically_normal();
    }
}

std::size_t RecipeMenu::listed_number_of(std::size_t number) const {
    const auto twin = std::find(files_.begin() + 1, files_.end(), files_.front());
    return number > 0 || twin == files_.end() ? number : static_cast<std::size_t>(twin - files_.begin());
}

std::string RecipeMenu::note_for(std::size_t number) const {
    return number == 0
               ? ""
               : fmt::format("{}{}{}\n", files_.at(number).string(), in_place_of, files_.front().string());
}

std::size_t RecipeMenu::number_in(const std::string& note) const {
    for (std::size_t number = 1; number < files_.size(); ++number) {
        if (note == note_for(number)) return number;
    }
    return 0;
}

bool RecipeMenu::is_note(const std::string& text) {
    return text.starts_with('/') && text.ends_with('\n') && text.find('\0') == std::string::npos &&
           text.find(fmt::format("{}/", in_place_of)) != std::string::npos;
}

}  // namespace oresight
