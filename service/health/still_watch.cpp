#include "service/health/still_watch.hpp"

#include <xxhash.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <opencv2/core.hpp>

namespace oresight::health {
namespace {

constexpr int black_frames = 32;
constexpr int black_frames_in_a_black_chute = 500;
constexpr int repeated_frames = 8;
constexpr int fresh_frames = 3;
constexpr std::size_t quick_bytes = 64;

/// Rows so close together that no piece fits between them.
Raster some_rows(const ImageView& frame, const Recipe& recipe) {
    const int height = frame.size.height;
    const int spacing = std::clamp(recipe.shortest_piece(), divide_up(height, 64), divide_up(height, 8));
    Raster rows = as_stored(frame);
    rows.stride *= static_cast<std::size_t>(spacing);
    rows.size.height = divide_up(height, spacing);
    return rows;
}

Bytes middle_of(const Raster& rows, int row, std::size_t most_bytes) {
    const std::size_t bytes = std::min(most_bytes, rows.row_bytes());
    return {rows.first_row + static_cast<std::size_t>(row) * rows.stride + (rows.row_bytes() - bytes) / 2,
            bytes};
}

std::uint64_t digest_of(const Raster& rows, std::size_t bytes_a_row) {
    std::uint64_t digest = 0;
    for (int row = 0; row < rows.size.height; ++row) {
        const Bytes bytes = middle_of(rows, row, bytes_a_row);
        digest = 31 * digest + XXH3_64bits(bytes.data(), bytes.size());
    }
    return digest;
}

bool is_black(const Raster& rows) {
    constexpr int darkest_lit = 16;
    constexpr int hot_bytes = 16;
    const Bytes start = middle_of(rows, 0, quick_bytes);
    if (std::accumulate(start.begin(), start.end(), 0.0) >
        2 * black_level * static_cast<double>(start.size())) {
        return false;
    }
    const cv::Mat bytes(rows.size.height, static_cast<int>(rows.row_bytes()), CV_8U,
                        const_cast<std::uint8_t*>(rows.first_row), rows.stride);
    return cv::countNonZero(bytes > darkest_lit) < std::min(hot_bytes, bytes.cols) &&
           cv::mean(bytes)[0] <= black_level;
}

/// How many of the rows have one colour all along their middle.
int plain_rows(const Raster& rows, std::size_t bytes_a_row) {
    int plain = 0;
    for (int row = 0; row < rows.size.height; ++row) {
        const Bytes bytes = middle_of(rows, row, bytes_a_row);
        const std::size_t period =
            rows.channels == 1 ? 2 : bytes_per_pixel;  // a mosaic's row has two colours
        if (std::ranges::equal(bytes.subspan(period), bytes.first(bytes.size() - period))) {
            ++plain;
        }
    }
    return plain;
}

}  // namespace

// Sensor noise sets two frames apart within a few bytes, so the whole rows are seldom read.
bool StillWatch::is_repeat(const Raster& rows, Measurement measured) {
    Fingerprint print{measured, digest_of(rows, quick_bytes)};
    bool repeats = false;
    for (const Fingerprint& earlier : recent_) {
        if (earlier.measured != measured || earlier.quick_digest != print.quick_digest) continue;
        if (print.digest == 0) print.digest = digest_of(rows, rows.row_bytes());
        repeats = repeats || earlier.digest == print.digest;
    }
    std::shift_right(recent_.begin(), recent_.end(), 1);
    recent_.front() = print;
    return repeats;
}

StillWatch::Signs StillWatch::note(const ImageView& frame, const Recipe& recipe, Measurement measured,
                                   bool chute_is_black) {
    const Sampling& sampling = recipe.model->sampling;
    const Raster rows = some_rows(frame, recipe);
    const bool shows_piece =
        sampling.polarity == Polarity::above &&
        (recipe.pieces ? measured.area > recipe.pieces->area_above : measured.span > recipe.span_above);
    // A gap in the feed, or a straight edge, lasts for many thin strips. A square of them counts as one
    // frame.
    const int strips = recipe.is_stream() ? std::max(frame.size.width / frame.size.height, 1) : 1;
    const bool looks_black = !shows_piece && is_black(rows);
    // A clipped or compressed background has no noise, and so repeats itself while the chute is empty.
    const bool has_had_noise =
        noisy_.note(plain_rows(rows, quick_bytes) == 0, black_frames, std::numeric_limits<int>::max());
    const auto is_plain_chute = [&] {
        const int level = static_cast<std::uint8_t>(frame.colour_at(0, 0).packed() >>
                                                    (8 * sampling.byte_in(ChannelOrder::bgr)));
        return (!has_had_noise || level == 255) && !sampling.sets_cell(level) &&
               plain_rows(rows, rows.row_bytes()) == rows.size.height;
    };
    const bool repeats = !looks_black && is_repeat(rows, measured) && !is_plain_chute();
    (had_hits_ <<= 1)[0] = measured.sum > 0;
    return {.is_black = black_.note(
                looks_black, strips * (chute_is_black ? black_frames_in_a_black_chute : black_frames), 1),
            .is_frozen = frozen_.note(repeats, repeated_frames * (has_had_noise ? 1 : strips), fresh_frames),
            .is_blank = looks_black && !chute_is_black,
            .always_hits = had_hits_.count() > had_hits_.size() * 3 / 4};
}

}  // namespace oresight::health
