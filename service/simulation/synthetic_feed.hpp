#pragma once

#include "service/domain/names.hpp"
#include "service/simulation/synthetic_camera.hpp"

namespace oresight {

enum class Mineral { fluorite, calcite, barren };
template <>
inline constexpr auto names_of<Mineral> = spelled("fluorite", "calcite", "barren");

/// Draws synthetic bulk feed under UV light, whose true pieces are known: ellipses that never touch, of which
/// half glow as fluorite and a quarter as calcite. The back view is mirrored.
class SyntheticFeed {
public:
    struct Settings {
        Size size;
        std::uint32_t seed = 1;
        /// Frames are strips of one endless belt. Otherwise each has pieces of its own, all of them whole.
        bool is_stream = false;
        Each<Mineral, bool> left_out{};
        /// Of every eight places, so many hold a piece.
        int eighths_filled = 7;
        /// The belt is bare from about there on.
        std::int64_t rows = std::numeric_limits<std::int64_t>::max();
    };

    struct TruePiece {
        int x = 0;
        int y = 0;
        int half_width = 0;
        int half_height = 0;
        Mineral mineral = Mineral::barren;
    };

    explicit SyntheticFeed(const Settings& settings)
        : settings_(settings), belt_(settings.size, settings.seed) {}

    /// Fills tight BGR rows. The same arguments always give the same frame.
    void draw(std::uint64_t trigger, Side side, std::span<std::uint8_t> pixels) const;
    /// All that show in that frame, in its own rows. On a strip, a centre may lie outside it.
    [[nodiscard]] std::vector<TruePiece> pieces_in(std::uint64_t trigger) const;

    /// The same for a frame that starts at any row of the belt. The trigger only seeds its noise.
    void draw_from(std::int64_t top, std::uint64_t trigger, Side side, std::span<std::uint8_t> pixels) const;
    [[nodiscard]] std::vector<TruePiece> pieces_from(std::int64_t top) const;

private:
    [[nodiscard]] int rows_a_frame() const;
    [[nodiscard]] std::int64_t top_of(std::uint64_t trigger) const;

    Settings settings_;
    SyntheticCamera belt_;
};

}  // namespace oresight
