#include "service/teach/depth_fit.hpp"

#include <algorithm>

#include "kernels/host.hpp"
#include "service/health/depth_watch.hpp"

namespace oresight::teach {
namespace {

std::optional<Picture> decoded(const Payload& payload, Decoding decoding, std::optional<int> bit_depth) try {
    decoding.bit_depth = bit_depth;
    return decode(payload, decoding, allocate_pages);
} catch (const FrameError&) {
    return std::nullopt;
}

}  // namespace

bool SpareBits::are_nearly_black() const {
    return brightest <= health::faint_level;
}

std::string SpareBits::advice(std::string_view key, int stated) const {
    return fmt::format("'{}{}' fits far better than {}, under which the frames' brightest level is {} of 255",
                       key, bit_depth, stated, brightest);
}

std::optional<SpareBits> find_spare_bits(const Recording& recording, Side side, const Decoding& decoding) {
    constexpr std::size_t most_pairs = 64;
    const int stated = decoding.bit_depth.value_or(0);
    Decoding own = decoding.for_side(side);
    if (!own.single_channel) own.single_channel = SingleChannel::grey;
    SpareBits spare{.bit_depth = 8};
    bool shows_shape = false;
    for (const std::size_t pair : recording.spread(most_pairs)) {
        if (spare.bit_depth >= stated) break;
        Payload payload;
        try {
            payload = recording.frame(pair, side).fetch(allocate_pages);
        } catch (const FrameError&) {
            continue;  // whoever judges the frames reports it
        }
        // A file that states its own depth needs no setting.
        const auto picture =
            decoded(payload, own, std::nullopt) ? std::nullopt : decoded(payload, own, stated);
        if (!picture) continue;
        while (spare.bit_depth < stated && !decoded(payload, own, spare.bit_depth)) spare.bit_depth += 2;
        const health::FaintPicture faint(picture->view);
        spare.brightest = std::max(spare.brightest, faint.brightest());
        if (!shows_shape && spare.bit_depth < stated) {
            shows_shape =
                health::FaintPicture(decoded(payload, own, spare.bit_depth).value().view).shows_piece();
        }
    }
    return shows_shape && spare.bit_depth < stated ? std::optional(spare) : std::nullopt;
}

std::string advice_on_black_frames(const Recording& recording, const Decoding& decoding,
                                   std::string_view key) {
    for (const Side side : sides_of(recording.cameras())) {
        const auto spare = find_spare_bits(recording, side, decoding);
        if (spare && spare->are_nearly_black()) return spare->advice(key, decoding.bit_depth.value());
    }
    return {};
}

}  // namespace oresight::teach
