#include "service/sources/recording/recording.hpp"

#include <algorithm>

#include "service/base/text.hpp"
#include "service/sources/frame_files.hpp"

namespace oresight {
namespace {

std::vector<std::string> frame_names_in(const Path& folder) {
    std::vector<std::string> names;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
        if (std::string name = entry.path().filename(); is_frame_name(name)) names.push_back(std::move(name));
    }
    if (error) throw Error("{}: {}", folder.string(), error.message());
    std::ranges::sort(names, frame_name_before);
    return names;
}

}  // namespace

Recording::Recording(const Path& root, std::optional<int> cameras)
    : cameras_(cameras                 ? *cameras
               : has_back_frames(root) ? 2
                                       : 1) {
    if (cameras_ == 1) require_no_back_frames(root);
    for (const Side side : sides_of(cameras_)) {
        const auto folder = find_side_folder(root, side);
        if (!folder) {
            throw Error("{} has no {}/ folder{}", root.string(), name_of(side),
                        side == Side::back ? "; for one camera, add 'cameras: 1' to the recipe"
                                           : "; a recording holds front/ and back/");
        }
        folders_[side] = *folder;
        names_[side] = frame_names_in(*folder);
    }

    Each<Side, std::uint32_t> next{};
    const auto next_id = [&](Side side) {
        return next[side] < names_[side].size() ? std::optional(frame_id_of(names_[side][next[side]]))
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
    if (pairs_.empty()) {
        throw Error("{} holds no BMP, PNG, JPEG, TIFF or PPM frames", folders_[Side::front].string());
    }
}

std::span<const std::string> Recording::names(std::size_t pair, Side side) const {
    return std::span(names_[side])
        .first(pairs_[pair][side])
        .subspan(pair == 0 ? first_names_[side] : pairs_[pair - 1][side]);
}

bool Recording::has(std::size_t pair, Side side) const {
    return !names(pair, side).empty();
}

std::string_view Recording::id(std::size_t pair) const {
    return frame_id_of(names(pair, has(pair, Side::front) ? Side::front : Side::back).front());
}

void Recording::keep_part(std::size_t index, std::size_t parts) {
    const auto first = static_cast<std::ptrdiff_t>(index * size() / parts);
    if (first > 0) first_names_ = pairs_.begin()[first - 1];
    pairs_.resize((index + 1) * size() / parts);
    pairs_.erase(pairs_.begin(), pairs_.begin() + first);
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
    for (const Side side : sides_of(cameras_)) {
        const Frame next = frame(pair, side);
        try {
            found[side] = decode(next.fetch(allocate), decoding.for_side(side), allocate);
        } catch (const FrameError& error) {
            throw FrameError(error.fault().code, "{}", next.about(error.what()));
        }
        if (found[side].view.size != found[Side::front].view.size) {
            throw FrameError(FaultCode::wrong_size, "the two sides differ in size");
        }
    }
    return found;
}

Frame Recording::frame(std::size_t pair, Side side) const {
    if (has(pair, side)) return frame_of_files(folders_[side], side, names(pair, side));
    return {
        .id = std::string(id(pair)), .side = side, .fetch = failing_with(missing(side, "in the recording"))};
}

void Recording::play(PairingIntake& intake, const std::function<bool()>& goes_on) const {
    const Pause paused = intake.pause_timeouts();
    for (std::size_t pair = 0; pair < size() && goes_on(); ++pair) {
        for (const Side side : sides_of(cameras_)) {
            Frame next = frame(pair, side);
            next.is_stale = true;
            next.fetch = [fetch = std::move(next.fetch), place = intake.admit(side, 0, {})](
                             const Allocate& allocate) { return fetch(allocate); };
            intake.submit(std::move(next));
        }
    }
}

}  // namespace oresight
