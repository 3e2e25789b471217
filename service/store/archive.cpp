#include "service/store/archive.hpp"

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

}  // namespace

Archive::Archive(Path folder, const ArchiveSettings& settings, AlarmSwitch alarm)
    : folder_(std::move(folder)), settings_(settings), alarm_(std::move(alarm)) {
    fs::create_directories(folder_);
    thread_ = std::jthread([this] {
        stand_back_for_verdicts(last_in_line);
        try {
            take_stock();
        } catch (const std::exception& error) {
            alarm_.raise(
                fmt::format("older evidence cannot be listed, so the quota may be passed: {}", error.what()));
        }
        while (const auto item = waiting_.pop()) {
            try {
                save(*item);
            } catch (const std::exception& error) {
                note_dropped(error.what());
            }
        }
    });
}

Archive::~Archive() {
    waiting_.close();
}

bool Archive::wants(Decision decision) {
    const std::uint64_t number = ++pairs_seen_;
    return settings_.keep[decision] || (settings_.every > 0 && number % settings_.every == 0);
}

void Archive::note_dropped(std::string_view cause) {
    ++dropped_;
    last_drop_ = Clock::now();
    alarm_.raise(fmt::format("evidence is being dropped: {}", cause));
}

std::vector<Archive::Saved> Archive::before(Seq seq, std::size_t limit) const {
    std::vector<Saved> found;
    const std::scoped_lock lock(stored_mutex_);
    for (auto entry = std::reverse_iterator(stored_.lower_bound(seq));
         entry != stored_.rend() && found.size() < limit; ++entry) {
        Saved saved{entry->first};
        for (const Path file : entry->second.files) {
            const Path kind = file.parent_path().filename();
            (kind == "results" ? saved.result : saved.frames[kind == "front" ? Side::front : Side::back]) =
                file;
            saved.recipe = file.parent_path().parent_path() / "recipe.yaml";
        }
        if (!saved.result.empty()) found.push_back(std::move(saved));
    }
    return found;
}

void Archive::take_stock() {
    for (fs::recursive_directory_iterator entry(folder_); entry != end(entry); ++entry) {
        if (entry.depth() == 0 && entry->is_directory()) count_recipe(entry->path());
        const std::string name = entry->path().filename();
        const auto seq = parse_number<Seq>(name.substr(0, name.find('_')));
        if (entry.depth() == 2 && seq && entry->is_regular_file()) count_file(*seq, entry->path());
    }
}

void Archive::count_file(Seq seq, const Path& file) {
    const std::uintmax_t bytes = on_disk(fs::file_size(file));
    const std::scoped_lock lock(stored_mutex_);
    stored_[seq].files.push_back(file);
    stored_[seq].bytes += bytes;
    used_bytes_ += bytes;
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
    prepare(recording, *item.recipe);
    make_room(bytes, recording);
    for (const auto& [path, content] : files) {
        write_file(path, text_of(content));
        count_file(record.seq, path);
    }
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
        for (const std::string& file : oldest.files) fs::remove(file);
        used_bytes_ -= oldest.bytes;

        const Path old_recording = Path(oldest.files.front()).parent_path().parent_path();
        std::error_code ignored;
        if (old_recording != recording && fs::is_empty(old_recording / "results", ignored) &&
            fs::is_empty(old_recording / "front", ignored)) {
            fs::remove_all(old_recording);
            used_bytes_ -= std::exchange(recipe_bytes_[old_recording], 0);
        }
    }
}

}  // namespace oresight
