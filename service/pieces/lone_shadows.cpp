#include "service/pieces/lone_shadows.hpp"

namespace oresight {

void LoneShadows::Shadow::absorb(Shadow& other) {
    piece_area += other.piece_area;
    absorb_list(runs, other.runs);
}

void LoneShadows::note_piece(const Region& piece) {
    const auto row = labeller_.last_row();
    const auto around = std::ranges::upper_bound(row, piece.runs().back().run.first, {},
                                                 [](const auto& each) { return each.run.end; });
    if (around != row.end()) labeller_.content_of(around->label).piece_area += piece.extent().area;
}

std::vector<Region> LoneShadows::add_row(std::span<const Run> with_shadows) {
    for (const auto& [run, label] : labeller_.add_row(with_shadows)) {
        labeller_.content_of(label).runs.push_back({labeller_.rows(), run});
    }
    std::vector<Region> stones;
    labeller_.end_row([&](Shadows::Blob& blob) { note_ended(blob, stones); });
    return stones;
}

std::vector<Region> LoneShadows::close() {
    std::vector<Region> stones;
    labeller_.close([&](Shadows::Blob& blob) { note_ended(blob, stones); });
    return stones;
}

bool LoneShadows::is_shaped_like_a_stone(const Extent& extent) const {
    const int width = extent.width();
    const int height = extent.height();
    const bool is_streak = height > 4 * width || width > 4 * height || height == limits_.most_rows;
    // A piece just out of view casts a flat cap of its shadow into it, or one that fills a corner.
    const bool is_cut_aside = extent.left == 0 || extent.right == limits_.columns;
    const bool is_cut_at_an_end = extent.is_cut_above || extent.is_cut_below;
    const bool is_cap = (is_cut_aside && (is_cut_at_an_end || 2 * width <= height)) ||
                        (is_cut_at_an_end && 2 * height <= width);
    return !is_streak && !is_cap;
}

void LoneShadows::note_ended(Shadows::Blob& blob, std::vector<Region>& stones) const {
    // No piece casts a shadow of twice its size, so one in such a patch is a fleck on it.
    const std::int64_t least_area = std::max(limits_.area_above, 3 * blob.content.piece_area);
    if (blob.extent.area <= least_area || !is_shaped_like_a_stone(blob.extent)) return;
    Region stone(std::move(blob.content.runs), blob.extent);
    stones.push_back(blob.has_hole ? stone.with_holes_filled(limits_.largest_hole) : std::move(stone));
}

}  // namespace oresight
