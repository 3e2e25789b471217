#include "service/sources/recording/recording.hpp"

#include <algorithm>
#include <map>

#include "service/base/log.hpp"
#include "service/base/text.hpp"
#include "service/sources/frame_files.hpp"

namespace oresight {
namespace {

/// Enough names to find partners among, even in a folder of a million.
constexpr std::size_t most_samples = 5000;

bool holds_frames(const FrameLayout& layout) {
    FrameWalk walk(layout);
    while (const auto path = walk.next()) {
        if (layout.frame_at(*path)) return true;
    }
    return false;
}

FrameLayout layout_of(const Path& root, std::optional<int> cameras, const FileNames& files) {
    const int plain_cameras = cameras ? *cameras : has_back_frames(root) ? 2 : 1;
    FrameLayout plain(root, plain_cameras, {.ignored = files.ignored});
    const bool is_archive = is_directory(root / "results") && exists(root / "recipe.yaml");
    if (files.has_patterns()) {
        FrameLayout stated(root, files.cameras[Side::back] ? 2 : 1, files);
        if ((!is_archive && holds_frames(stated)) || !holds_frames(plain)) return stated;
    }
    if (plain_cameras == 1) require_no_back_frames(root);
    // With no frames to tell, advice is first sought for two cameras.
    return cameras || holds_frames(plain) ? plain : FrameLayout(root, 2, plain.names());
}

}  // namespace

Recording::Recording(const Path& root, std::optional<int> cameras, const FileNames& files, NamesFrom source)
    : layout_(layout_of(root, cameras, files)) {
    const Listing listing = list_files();
    pair_files();
    advise(listing, source);
    if (pairs_.empty() && (!warnings_.empty() || !note_.empty())) {
        throw Error("{} has no frames: {}", root.string(), warnings_.empty() ? note_ : warnings_.front());
    }
    for (const Side side : sides_of(layout_.cameras())) {
        if (is_directory(root / layout_.folder(side))) continue;
        throw Error("{} has no {} folder; {}", root.string(), layout_.folder(side),
                    !note_.empty()                   ? note_
                    : layout_.names().has_patterns() ? "check the patterns of its files"
                    : side == Side::back             ? "for one camera, add 'cameras: 1' to the recipe"
                                                     : "a recording holds front/ and back/");
    }
    if (pairs_.empty()) {
        throw Error("{} holds no BMP, PNG, JPEG, TIFF or PPM frames",
                    (root / layout_.folder(Side::front)).string());
    }
}

Recording::Listing Recording::list_files() {
    Listing listing;
    FrameWalk walk(layout_);
    while (auto path = walk.next()) {
        if (auto file = layout_.frame_at(*path)) {
            files_[file->side].push_back({layout_.trigger_of(*file).id, std::move(file->name)});
        } else if (listing.strays.size() < most_samples && layout_.is_stray(*path)) {
            listing.strays.push_back(std::move(*path));
        }
    }
    listing.other_folders = walk.other_folders();
    for (auto& own : files_) {
        std::ranges::sort(own, [](const File& left, const File& right) {
            return left.id == right.id ? left.name < right.name : naturally_before(left.id, right.id);
        });
    }
    return listing;
}

void Recording::pair_files() {
    Each<Side, std::uint32_t> next{};
    const auto next_id = [&](Side side) {
        return next[side] < files_[side].size() ? std::optional<std::string_view>(files_[side][next[side]].id)
                                                : std::nullopt;
    };
    while (next_id(Side::front) || next_id(Side::back)) {
        const auto front = next_id(Side::front);
        const auto back = next_id(Side::back);
        const auto earlier = !back || (front && naturally_before(*front, *back)) ? front : back;
        for (const Side side : both_sides) {
            while (next_id(side) == earlier) ++next[side];
        }
        pairs_.push_back(next);
    }
}

void Recording::advise(const Listing& listing, NamesFrom source) {
    // The first few of the whole pairs, and of each camera's lone frames.
    std::vector<std::string> frames;
    std::vector<WatchedFile> sample;
    std::map<std::pair<bool, bool>, std::size_t> taken;
    for (std::size_t pair = 0; pair < size(); ++pair) {
        if (++taken[{has(pair, Side::front), has(pair, Side::back)}] > most_samples / 10) continue;
        for (const Side side : both_sides) {
            if (!has(pair, side)) continue;
            sample.push_back({side, files(pair, side).front().name});
            frames.push_back(layout_.path_of(sample.back()));
        }
    }
    if (auto advice = advice_on_pairing(layout_, sample, source); !advice.empty()) {
        warnings_.push_back(advice);
    }

    std::vector<std::string> among_frames;
    std::vector<std::string> elsewhere;
    const auto sort_in = [&](const std::string& path, bool was_walked) {
        const bool is_among = std::ranges::any_of(sides_of(cameras()), [&](Side side) {
            return path.starts_with(layout_.folder(side)) && (was_walked || !layout_.folder(side).empty());
        });
        (is_among ? among_frames : elsewhere).push_back(path);
    };
    for (const std::string& path : listing.strays) sort_in(path, true);
    for (const std::string& path : layout_.strays_in(listing.other_folders, most_samples)) {
        sort_in(path, false);
    }
    if (!among_frames.empty()) warnings_.push_back(advice_on_strays(layout_, among_frames, frames, source));
    if (!elsewhere.empty()) note_ = advice_on_strays(layout_, elsewhere, frames, source);
}

void Recording::log_advice() const {
    for (const std::string& warning : warnings_) log::warning("{}: {}", layout_.root().string(), warning);
    if (!note_.empty()) log::info("{}: {}", layout_.root().string(), note_);
}

std::span<const Recording::File> Recording::files(std::size_t pair, Side side) const {
    return std::span(files_[side]).first(pairs_[pair][side]).subspan(pair == 0 ? 0 : pairs_[pair - 1][side]);
}

bool Recording::has(std::size_t pair, Side side) const {
    return !files(pair, side).empty();
}

std::string_view Recording::id(std::size_t pair) const {
    return files(pair, side_of(pair)).front().id;
}

std::optional<std::uint64_t> Recording::number(std::size_t pair) const {
    return layout_.trigger_of({side_of(pair), files(pair, side_of(pair)).front().name}).number;
}

std::vector<std::size_t> Recording::spread(std::size_t most) const {
    std::vector<std::size_t> pairs(std::min(most, size()));
    for (std::size_t place = 0; place < pairs.size(); ++place) {
        pairs[place] = place * size() / pairs.size();
    }
    return pairs;
}

std::optional<std::size_t> Recording::find(std::string_view frame_id) const {
    for (std::size_t pair = 0; pair < size(); ++pair) {
        if (id(pair) == frame_id) return pair;
    }
    return std::nullopt;
}

Each<Side, Picture> Recording::pictures(std::size_t pair, const Decoding& decoding,
                                        const Allocate& allocate) const {
    Each<Side, Picture> found;
    for (const Side side : sides_of(cameras())) {
        const Frame next = frame(pair, side);
        try {
            found[side] = decode(next.fetch(allocate), decoding.for_side(side), allocate);
        } catch (const FrameError& error) {
            throw FrameError(error.fault().code, "{}", next.about(error.what()));
        }
        if (found[side].view.size != found[Side::front].view.size) {
            throw FrameError(FaultCode::wrong_size, "{}",
                             on_unequal_sides(found[Side::front].view.size, found[side].view.size));
        }
    }
    return found;
}

Frame Recording::frame(std::size_t pair, Side side) const {
    std::vector<std::string> paths;
    for (const File& file : files(pair, side)) paths.push_back(layout_.folder(side) + file.name);
    if (!paths.empty()) {
        return frame_of_files(layout_.root(), side, {std::string(id(pair)), number(pair)}, paths);
    }
    return {
        .id = std::string(id(pair)), .side = side, .fetch = failing_with(missing(side, "in the recording"))};
}

void Recording::play(PairRange pairs, PairingIntake& intake, const std::function<bool()>& goes_on) const {
    const Pause paused = intake.pause_timeouts();
    for (std::size_t pair = pairs.first; pair < pairs.end && goes_on(); ++pair) {
        for (const Side side : sides_of(cameras())) {
            Frame next = frame(pair, side);
            next.is_stale = true;
            next.fetch = [fetch = std::move(next.fetch), place = intake.admit(side, 0, {})](
                             const Allocate& allocate) { return fetch(allocate); };
            intake.submit(std::move(next));
        }
    }
}

}  // namespace oresight
