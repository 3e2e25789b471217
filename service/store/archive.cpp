#include "service/store/archive.hpp"

#include <ranges>
#include "service/base/json.hpp"
#include "service/base/priority.hpp"
#include "service/base/text.hpp"
#include "service/codec/frame_file.hpp"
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
    const Json result = Json::parse(read_file(last, Archive::largest_result), nullptr, false);
    if (!result.contains("error")) return false;
    return frames > 0 || (result["error"] != "missing_front" && result["error"] != "missing_back");
}

}  // namespace

Archive::Archive(Path folder, const ArchiveSettings& settings, AlarmSwitch alarm)
    : folder_(std::move(folder)), settings_(settings), alarm_(std::move(alarm)) {
    fs::create_directories(folder_);
    thread_ = std::jthread([this](const std::stop_token& stop) {
        stand_back_for_verdicts(last_in_line);
        take_stock();
        while (const auto item = waiting_.pop(stop)) {
            try {
                save(*item);
            } catch (const std::exception& error) {
                note_dropped(error.what());
            }
        }
    });
}

bool Archive::wants(const Result& result) {
    const auto is_kept = [this](const Piece& piece) { return settings_.keep[piece.decision]; };
    return (settings_.every > 0 && ++pairs_seen_ % settings_.every == 0) ||
           settings_.keep[result.decision()] ||
           (result.verdict() != nullptr && std::ranges::any_of(result.verdict()->listed_pieces(), is_kept));
}

void Archive::note_dropped(std::string_view cause) {
    ++dropped_;
    last_drop_ = Clock::now();
    alarm_.raise(fmt::format("evidence is being dropped: {}", cause));
}

Archive::Saved Archive::files_of(Seq seq, const StoredPair& pair) {
    Saved saved{seq};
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

std::vector<Archive::Saved> Archive::before(Seq seq, std::size_t limit) const {
    std::vector<Saved> found;
    const std::scoped_lock lock(stored_mutex_);
    for (auto entry = std::reverse_iterator(stored_.lower_bound(seq));
         entry != stored_.rend() && found.size() < limit; ++entry) {
        found.push_back(files_of(entry->first, entry->second));
    }
    return found;
}

std::vector<Archive::Saved> Archive::after(Seq seq, std::size_t limit) const {
    std::vector<Saved> found;
    const std::scoped_lock lock(stored_mutex_);
    for (auto entry = stored_.upper_bound(seq); entry != stored_.end() && found.size() < limit; ++entry) {
        found.push_back(files_of(entry->first, entry->second));
    }
    return found;
}

bool Archive::has(Seq seq) const {
    const std::scoped_lock lock(stored_mutex_);
    return stored_.contains(seq);
}

std::vector<Seq> Archive::seqs() const {
    const std::scoped_lock lock(stored_mutex_);
    const auto seqs = std::views::keys(stored_);
    return {seqs.begin(), seqs.end()};
}

void Archive::take_stock() {
    const auto or_alarm = [this](const auto& work) {
        try {
            work();
        } catch (const std::exception& error) {
            alarm_.raise(
                fmt::format("older evidence cannot be listed, so the quota may be passed: {}", error.what()));
        }
    };
    or_alarm([&] {
        for (const auto& entry : entries_of(folder_)) {
            if (is_recording(entry)) or_alarm([&] { take_stock_of(entry); });
        }
    });
}

void Archive::take_stock_of(const Path& recording) {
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

void Archive::count_pair(Seq seq, StoredPair pair) {
    used_bytes_ += pair.bytes;
    const std::scoped_lock lock(stored_mutex_);
    stored_.emplace(seq, std::move(pair));
}

void Archive::save(const KeptPair& item) {
    const Record& record = item.record;
    const Path recording = folder_ / item.recipe->hash;
    // A file's name has at most 255 bytes, and this cuts between characters.
    const std::string name =
        fmt::format("{}_{:.{}}", record.seq, record.frame, record.frame.size() > 200 ? 50 : 200);
    const std::string result = record.json + '\n';

    Each<Side, std::optional<FrameFile>> frames;
    std::vector<std::pair<Path, Bytes>> files;
    for (const Side side : both_sides) {
        if (!item.frames[side]) continue;
        const Bytes bytes = frames[side].emplace(item.frames[side]->payload()).bytes();
        files.emplace_back(recording / name_of(side) / fmt::format("{}{}", name, frames[side]->extension()),
                           bytes);
    }
    files.emplace_back(recording / "results" / (name + ".json"), bytes_of(result));

    std::uintmax_t bytes = 0;
    for (const auto& file : files) bytes += on_disk(file.second.size());
    if (fs::space(folder_).available < settings_.reserve_bytes + bytes) {
        throw Error("less than the reserve of {} MB would stay free on the disk",
                    settings_.reserve_bytes / megabyte);
    }
    StoredPair stored{.bytes = bytes};
    try {
        prepare(recording, *item.recipe);
        make_room(bytes, recording);
        for (const auto& [path, content] : files) {
            write_file(path, text_of(content));
            stored.files.push_back(path);
        }
    } catch (const std::exception&) {
        remove_last_first(stored.files);
        if (!fs::exists(recording / "recipe.yaml")) remove_if_unused(recording);
        throw;
    }
    count_pair(record.seq, std::move(stored));
    ++saved_;
    if (Clock::now() - last_drop_.load() > std::chrono::minutes(1)) alarm_.clear();
}

void Archive::prepare(const Path& recording, const Recipe& recipe) {
    fs::create_directories(recording / "results");
    for (const Side side : sides_of(recipe.cameras)) fs::create_directory(recording / name_of(side));
    if (fs::exists(recording / "recipe.yaml")) return;
    save_recipe(recipe, recording);
    count_recipe(recording);
}

void Archive::count_recipe(const Path& recording) {
    std::uintmax_t bytes = 0;
    for (const auto& entry : fs::directory_iterator(recording)) {
        bytes += entry.is_regular_file() ? on_disk(entry.file_size()) : 0;
    }
    used_bytes_ += bytes - std::exchange(recipe_bytes_[recording], bytes);
}

void Archive::make_room(std::uintmax_t bytes, const Path& recording) {
    if (recipe_bytes_[recording] + bytes > settings_.quota_bytes) {
        throw Error("one pair and its recipe are larger than the quota");
    }
    while (used_bytes_ + bytes > settings_.quota_bytes && !stored_.empty()) {
        std::unique_lock lock(stored_mutex_);
        const StoredPair oldest = std::move(stored_.extract(stored_.begin()).mapped());
        lock.unlock();
        remove_last_first(oldest.files);
        used_bytes_ -= oldest.bytes;

        const Path old_recording = Path(oldest.files.front()).parent_path().parent_path();
        if (old_recording != recording) remove_if_unused(old_recording);
    }
}

void Archive::remove_if_unused(const Path& recording) {
    for (const char* kind : {"front", "back", "results"}) {
        if (fs::exists(recording / kind) && !fs::is_empty(recording / kind)) return;
    }
    // This file goes first, since it stands for a whole recipe.
    fs::remove(recording / "recipe.yaml");
    fs::remove_all(recording);
    used_bytes_ -= std::exchange(recipe_bytes_[recording], 0);
}

}  // namespace oresight
