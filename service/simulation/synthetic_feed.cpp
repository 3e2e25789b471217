#include "service/simulation/synthetic_feed.hpp"

#include <cmath>
#include <random>

namespace oresight {
namespace {

/// Each square of this side holds at most one piece.
constexpr int tile = 88;
/// Between a piece and its square's edge. Twice this parts two pieces at every step.
constexpr int gap = 8;
/// Counters of any size give rows that fit an integer.
constexpr std::uint64_t longest_belt = std::uint64_t{1} << 40U;

void draw_piece(const SyntheticFeed::TruePiece& piece, Side side, Size size, std::span<std::uint8_t> pixels,
                std::minstd_rand& random) {
    for (int y = std::max(piece.y - piece.half_height, 0);
         y < std::min(piece.y + piece.half_height, size.height); ++y) {
        const double down = (y + 0.5 - piece.y) / piece.half_height;
        const auto reach = static_cast<int>(std::lround(piece.half_width * std::sqrt(1 - down * down)));
        for (int x = piece.x - reach; x < piece.x + reach; ++x) {
            std::uint8_t* pixel = &pixels.begin()[(std::ptrdiff_t{y} * size.width +
                                                   (side == Side::front ? x : size.width - 1 - x)) *
                                                  bytes_per_pixel];
            const auto shade = [pixel](int level) { return static_cast<std::uint8_t>(level + *pixel); };
            Colour colour{shade(70), shade(42), shade(55)};
            if (piece.mineral != Mineral::barren && (x + y - piece.y + tile) / 8 % 2 == 0) {
                colour = SyntheticCamera::glowing_colour(random());
                if (piece.mineral == Mineral::calcite) colour = colour.with_red_and_blue_swapped();
            }
            std::ranges::copy(std::array{colour.blue, colour.green, colour.red}, pixel);
        }
    }
}

}  // namespace

int SyntheticFeed::rows_a_frame() const {
    return settings_.is_stream ? settings_.size.height : settings_.size.height / tile * tile;
}

std::int64_t SyntheticFeed::top_of(std::uint64_t trigger) const {
    return static_cast<std::int64_t>(trigger % longest_belt) * rows_a_frame();
}

std::vector<SyntheticFeed::TruePiece> SyntheticFeed::pieces_in(std::uint64_t trigger) const {
    return pieces_from(top_of(trigger));
}

std::vector<SyntheticFeed::TruePiece> SyntheticFeed::pieces_from(std::int64_t top) const {
    const auto [width, height] = settings_.size;
    const std::int64_t end = std::min(top + rows_a_frame(), settings_.rows / tile * tile);
    std::vector<TruePiece> pieces;
    for (std::int64_t row = top / tile; row * tile < end; ++row) {
        std::seed_seq seeds{std::int64_t{settings_.seed}, row, row >> 32U};
        std::minstd_rand random(seeds);
        const auto between = [&](int least, int most) {
            return least + static_cast<int>(random() / 16 % static_cast<unsigned>(most - least + 1));
        };
        for (int left = 0; left + tile <= width; left += tile) {
            TruePiece piece{.half_width = between(14, tile / 2 - gap),
                            .half_height = between(14, tile / 2 - gap)};
            piece.x = left + between(gap + piece.half_width, tile - gap - piece.half_width);
            piece.y = static_cast<int>(row * tile - top) +
                      between(gap + piece.half_height, tile - gap - piece.half_height);
            piece.mineral = static_cast<Mineral>(std::max(between(-1, 2), 0));
            const bool is_there =
                between(1, 8) > 8 - settings_.eighths_filled && !settings_.left_out[piece.mineral];
            if (is_there && piece.y + piece.half_height > 0 && piece.y - piece.half_height < height) {
                pieces.push_back(piece);
            }
        }
    }
    return pieces;
}

void SyntheticFeed::draw(std::uint64_t trigger, Side side, std::span<std::uint8_t> pixels) const {
    draw_from(top_of(trigger), trigger, side, pixels);
}

void SyntheticFeed::draw_from(std::int64_t top, std::uint64_t trigger, Side side,
                              std::span<std::uint8_t> pixels) const {
    belt_.draw(4 * trigger, side, pixels);  // every fourth of its frames has no stone
    std::seed_seq seeds{trigger, static_cast<std::uint64_t>(side)};
    std::minstd_rand random(seeds);
    for (const TruePiece& piece : pieces_from(top)) draw_piece(piece, side, settings_.size, pixels, random);
}

}  // namespace oresight
