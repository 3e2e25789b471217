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

private:
    Settings settings_;
    SyntheticCamera belt_;
};

}  // namespace oresight
