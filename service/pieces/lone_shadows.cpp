#include "service/pieces/lone_shadows.hpp"

namespace oresight {

void LoneShadows::Shadow::absorb(Shadow& other) {
    has_piece |= other.has_piece;
    if (!has_piece) absorb_list(runs, other.runs);
}

void LoneShadows::note_piece(const Region& piece) {
    const auto row = labeller_.last_row();
    const auto around = std::ranges::upper_bound(row, piece.runs().back().run.first, {},
                                                 [](const auto& each) { return each.run.end; });
    if (around != row.end()) labeller_.content_of(around->label).has_piece = true;
}

std::vector<Region> LoneShadows::add_row(std::span<const Run> with_shadows) {
    for (const auto& [run, label] : labeller_.add_row(with_shadows)) {
        Shadow& shadow = labeller_.content_of(label);
        if (!shadow.has_piece) shadow.runs.push_back({labeller_.rows(), run});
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

void LoneShadows::note_ended(Shadows::Blob& blob, std::vector<Region>& stones) const {
    const Extent& extent = blob.extent;
    if (blob.content.has_piece || extent.area <= area_above_) return;
    // A piece just out of view casts a flat cap of its shadow into it, or one that fills a corner.
    const bool is_cut_aside = extent.left == 0 || extent.right == columns_;
    const bool is_cut_at_an_end = extent.is_cut_above || extent.is_cut_below;
    const auto [breadth, length] = std::minmax({extent.width(), extent.height()});
    const bool is_flat = 2 * breadth <= length;
    if (is_flat ? is_cut_aside || is_cut_at_an_end : is_cut_aside && is_cut_at_an_end) return;
    stones.emplace_back(std::move(blob.content.runs), extent);
}

}  // namespace oresight
