#pragma once

#include "service/base/guarded.hpp"
#include "service/daemon/recipe_menu.hpp"

namespace oresight {

/// Which of its recipes a lane runs. The PLC's choice outlasts restarts in a file, for which only `save`
/// waits. Any thread may call it.
class RecipeSelection {
public:
    struct Choice {
        std::shared_ptr<const RecipeMenu> menu;
        std::size_t number = 0;
        /// The PLC had selected a recipe, and which one is no longer known.
        bool is_lost = false;

        [[nodiscard]] const SharedRecipe& recipe() const { return (*menu)[number]; }
    };

    RecipeSelection(RecipeMenu menu, Path file, Alarms& alarms, const std::string& lane);

    [[nodiscard]] Choice get() const { return choice_.get(); }
    [[nodiscard]] bool has_file() const { return exists(file_); }
    void set(Choice choice);
    /// One thread at a time calls it. A failure is an alarm, and is tried again at the next call.
    void save();

private:
    const Path file_;
    const AlarmSwitch lost_alarm_;
    const AlarmSwitch unsaved_alarm_;
    Guarded<Choice> choice_;
    std::optional<std::string> saved_;
};

}  // namespace oresight
