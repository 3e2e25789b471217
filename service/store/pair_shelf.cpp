#include "service/store/pair_shelf.hpp"

#include <ranges>

#include "service/base/json.hpp"
#include "service/base/text.hpp"
#include "service/recipe/recipe_writer.hpp"

namespace oresight {
namespace {

namespace fs = std::filesystem;

std::uintmax_t on_disk(std::uintmax_t bytes) {
    return round_up<std::uintmax_t>(bytes, 4096);
}

/// None where the folder is missing.
fs::directory_iterator entries_of(const Path& folder) {
    return fs::is_directory(folder) ? fs::directory_iterator(folder) : fs::directory_iterator();
}

/// Only a folder that a recipe's hash names is the archive's to tidy.
bool is_recording(const fs::directory_entry& entry) {
    const std::string name = entry.path().filename();
    return entry.is_directory() && !entry.is_symlink() && name.size() == 16 &&
           name.find_first_not_of("0123456789abcdef") == std::string::npos;
}

void remove_if_unfinished(const fs::directory_entry& entry) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') && name.ends_with(".part") && entry.is_regular_file()) fs::remove(entry);
}

void remove_last_first(std::span<const std::string> files) {
    std::for_each(files.rbegin(), files.rend(), [](const std::string& file) { fs::remove(file); });
}

/// Release 0.2.0 removed frames before their result, so only its text says whether any are gone. A fault in a
/// frame may have left nothing to save.
bool is_whole(std::span<const std::string> files, std::size_t cameras) {
    const Path last = files.back();
    if (last.parent_path().filename() != "results") return false;
    const std::size_t frames = files.size() - 1;
    if (frames >= cameras) return true;
    const Json result = Json::parse(read_file(last, PairShelf::largest_result), nullptr, false);
    if (!result.contains("error")) return false;
    return frames > 0 || (result["error"] != "missing_front" && result["error"] != "missing_back");
}

}  // namespace

std::uintmax_t PairShelf::NewPair::bytes() const {
    std::uintmax_t bytes = on_disk(result.size());
    for (const auto& frame : frames) bytes += frame ? on_disk(frame->first.size()) : 0;
    return bytes;
}

SavedPair PairShelf::files_of(Seq seq, const StoredPair& pair) {
    SavedPair saved{seq};
    for (const Path file : pair.files) {
        const Path kind = file.parent_path().filename();
        if (kind == "results") {
            saved.result = file;
        } else {
            saved.frames[kind == "front" ? Side::front : Side::back] = file;
        }
    }
    saved.recipe = saved.result.parent_path().parent_path() / "recipe.yaml";
    return saved;
}

std::vector<SavedPair> PairShelf::before(Seq seq, std::size_t limit) const {
    std::vector<SavedPair> found;
    const std::scoped_lock lock(stored_mutex_);
    for (auto entry = std::reverse_iterator(stored_.lower_bound(seq));
         entry != stored_.rend() && found.size() < limit; ++entry) {
        found.push_back(files_of(entry->first, entry->second));
    }
    return found;
}

std::vector<SavedPair> PairShelf::after(Seq seq, std::size_t limit) const {
    std::vector<SavedPair> found;
    const std::scoped_lock lock(stored_mutex_);
    for (auto entry = stored_.upper_bound(seq); entry != stored_.end() && found.size() < limit; ++entry) {
        found.push_back(files_of(entry->first, entry->second));
    }
    return found;
}

bool PairShelf::has(Seq seq) const {
    const std::scoped_lock lock(stored_mutex_);
    return stored_.contains(seq);
}

std::vector<Seq> PairShelf::seqs() const {
    const std::scoped_lock lock(stored_mutex_);
    const auto seqs = std::views::keys(stored_);
    return {seqs.begin(), seqs.end()};
}

std::vector<Seq> PairShelf::seqs_beyond(std::uintmax_t bytes, Seq seq) const {
    std::vector<Seq> seqs;
    const std::scoped_lock lock(stored_mutex_);
    for (auto entry = stored_.begin(); entry != stored_.end() && bytes < used_bytes_; ++entry) {
        if (entry->first > seq) seqs.push_back(entry->first);
        bytes += entry->second.bytes;
    }
    return seqs;
}

void PairShelf::take_stock(LingeringAlarm& alarm) {
    const auto or_alarm = [&alarm](const auto& work) {
        try {
            work();
        } catch (const std::exception& error) {
            alarm.raise(
                fmt::format("older evidence cannot be listed, so the quota may be passed: {}", error.what()),
                Clock::now());
        }
    };
    or_alarm([&] {
        for (const auto& entry : entries_of(folder_)) {
            if (is_recording(entry)) or_alarm([&] { take_stock_of(entry); });
        }
    });
}

void PairShelf::take_stock_of(const Path& recording) {
    std::map<std::pair<Seq, std::string>, StoredPair> pairs;
    for (const char* kind : {"front", "back", "results"}) {
        for (const auto& entry : entries_of(recording / kind)) {
            remove_if_unfinished(entry);
            const std::string name = entry.path().stem();
            const auto seq = parse_number<Seq>(name.substr(0, name.find('_')));
            if (!seq || name.find('_') == std::string::npos || !entry.is_regular_file()) continue;
            StoredPair& pair = pairs[{*seq, name}];
            pair.files.push_back(entry.path());
            pair.bytes += on_disk(entry.file_size());
        }
    }
    const std::size_t cameras = fs::exists(recording / "back") ? 2 : 1;
    for (auto& [key, pair] : pairs) {
        if (is_whole(pair.files, cameras)) {
            count_pair(key.first, std::move(pair));
        } else {
            remove_last_first(pair.files);
        }
    }
    std::ranges::for_each(entries_of(recording), remove_if_unfinished);
    count_recipe(recording);
    remove_if_unused(recording);
}

void PairShelf::count_pair(Seq seq, StoredPair pair) {
    used_bytes_ += pair.bytes;
    const std::scoped_lock lock(stored_mutex_);
    stored_.emplace(seq, std::move(pair));
}

void PairShelf::add(const NewPair& pair, const Recipe& recipe, std::uintmax_t quota_bytes,
                    const std::function<void(const SavedPair&)>& last_look) {
    const Path recording = folder_ / recipe.hash;
    StoredPair stored{.bytes = pair.bytes()};
    const auto write = [&](std::string_view kind, const std::string& extension, std::string_view content) {
        const Path file = recording / kind / (pair.name + extension);
        write_file(file, content);
        stored.files.push_back(file);
    };
    try {
        prepare(recording, recipe);
        if (recipe_bytes_[recording] + stored.bytes > quota_bytes) {
            throw Error("one pair and its recipe are larger than the quota");
        }
        while (used_bytes_ + stored.bytes > quota_bytes && !stored_.empty()) {
            if (last_look) last_look(files_of(stored_.begin()->first, stored_.begin()->second));
            remove_oldest(recording);
        }
        for (const Side side : both_sides) {
            if (const auto& frame = pair.frames[side]) {
                write(name_of(side), frame->second, text_of(frame->first));
            }
        }
        write("results", ".json", pair.result);
    } catch (const std::exception&) {
        remove_last_first(stored.files);
        if (!fs::exists(recording / "recipe.yaml")) remove_if_unused(recording);
        throw;
    }
    count_pair(pair.seq, std::move(stored));
}

void PairShelf::prepare(const Path& recording, const Recipe& recipe) {
    fs::create_directories(recording / "results");
    for (const Side side : sides_of(recipe.cameras)) fs::create_directory(recording / name_of(side));
    if (fs::exists(recording / "recipe.yaml")) return;
    save_recipe(recipe, recording);
    count_recipe(recording);
}

void PairShelf::count_recipe(const Path& recording) {
    std::uintmax_t bytes = 0;
    for (const auto& entry : fs::directory_iterator(recording)) {
        bytes += entry.is_regular_file() ? on_disk(entry.file_size()) : 0;
    }
    used_bytes_ += bytes - std::exchange(recipe_bytes_[recording], bytes);
}

void PairShelf::remove_oldest(const Path& recording_in_use) {
    std::unique_lock lock(stored_mutex_);
    const StoredPair oldest = std::move(stored_.extract(stored_.begin()).mapped());
    lock.unlock();
    remove_last_first(oldest.files);
    used_bytes_ -= oldest.bytes;

    const Path recording = Path(oldest.files.front()).parent_path().parent_path();
    if (recording != recording_in_use) remove_if_unused(recording);
}

void PairShelf::remove_if_unused(const Path& recording) {
    for (const char* kind : {"front", "back", "results"}) {
        if (fs::exists(recording / kind) && !fs::is_empty(recording / kind)) return;
    }
    // This file goes first, since it stands for a whole recipe.
    fs::remove(recording / "recipe.yaml");
    fs::remove_all(recording);
    used_bytes_ -= std::exchange(recipe_bytes_[recording], 0);
}

}  // namespace oresight
