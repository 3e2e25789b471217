#include "service/daemon/recipe_selection.hpp"

namespace oresight {

RecipeSelection::RecipeSelection(RecipeMenu menu, Path file, Alarms& alarms, const std::string& lane)
    : file_(std::move(file)),
      lost_alarm_(alarms, selection_lost, lane),
      unsaved_alarm_(alarms, "selection_unsaved", lane) {
    Choice choice{std::make_shared<RecipeMenu>(std::move(menu))};
    if (has_file()) {
        const std::string note = read_file(file_, megabyte);
        choice.number = choice.menu->number_in(note);
        choice.is_lost = !RecipeMenu::is_note(note) && choice.menu->recipes().size() > 1;
    }
    set(std::move(choice));
}

void RecipeSelection::set(Choice choice) {
    lost_alarm_.set(!choice.is_lost
                        ? ""
                        : fmt::format("{} is damaged, so it is not known which recipe the PLC selected; have "
                                      "it select one, or remove that file and reload",
                                      file_.string()));
    choice_.set(std::move(choice));
}

void RecipeSelection::save() try {
    const Choice choice = get();
    const std::string note = choice.menu->note_for(choice.number);
    if (choice.is_lost || note == saved_) return;
    if (note.empty()) {
        remove(file_);
    } else {
        create_directories(file_.parent_path());
        // The first is there at once after a crash, and the second after a power cut.
        for (const Durability durability : {Durability::cached, Durability::synced}) {
            write_file(file_, note, durability);
        }
    }
    saved_ = note;
    unsaved_alarm_.clear();
} catch (const std::exception& error) {
    unsaved_alarm_.raise(
        fmt::format("a restart would forget which recipe the PLC selected: {}", error.what()));
}

}  // namespace oresight
