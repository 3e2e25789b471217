#include "service/pieces/taught_finder.hpp"

#include "service/pieces/material_parting.hpp"
#include "service/pieces/neck_parting.hpp"

namespace oresight {
namespace {

/// Anything larger is far too large for dust.
std::uint32_t area_of_a_stone(const Recipe& recipe) {
    return 2 * recipe.pieces.value().area_above;
}

GreyStones among_pieces(const Recipe& recipe) {
    return recipe.taught->outlining.has_no_stray_shadows ? GreyStones::sought : GreyStones::unsought;
}

FrameFinds find_all(const Recipe& recipe, Size frame, Side side, const Rows<Swatch>& own,
                    const Rows<Swatch>* other) {
    const auto find = [&](GreyStones grey_stones) -> FrameFinds {
        TaughtFinder finder(recipe, frame, side, &own, other, grey_stones);
        finder.add(own, other != nullptr ? *other : own, own.size());
        finder.close();
        return {finder.take_found(0), finder.take_lighting()};
    };
    FrameFinds finds = find(among_pieces(recipe));
    const bool may_hide_one = among_pieces(recipe) == GreyStones::unsought &&
                              recipe.taught->light_rows == 0 &&
                              !recipe.taught->scenery[side]->background.shadows.empty();
    if (may_hide_one && !shows_a_stone(recipe, finds.pieces)) return find(GreyStones::sought);
    return finds;
}

void classify_all(const Recipe& recipe, std::span<Found> pieces) {
    const Classifier& classifier = recipe.taught->classifier;
    if (classifier.classes.empty()) return;
    for (Found& found : pieces) classifier.classify(found.traits, recipe.accepted_classes, found.piece);
}

/// Where the back camera saw nothing, that surface's traits stay 0, which makes the piece unknown unless
/// teaching saw the same.
void add_back_surfaces(std::span<Found> front, std::span<Found> back) {
    constexpr std::size_t most_stones = 16;
    if (back.empty()) return;
    std::ranges::stable_sort(back, std::greater(), [](const Found& seen) { return seen.piece.area; });
    back = back.first(std::min(back.size(), most_stones));
    for (Found& found : front) {
        Found& partner = *std::ranges::min_element(back, {}, [&](const Found& seen) {
            return std::abs(std::log(static_cast<double>(seen.piece.area) / found.piece.area)) +
                   static_cast<double>(std::abs(seen.piece.y - found.piece.y)) / found.piece.height;
        });
        std::ranges::copy(surface_in(partner.traits, 0), surface_in(found.traits, 1).begin());
    }
}

}  // namespace

std::vector<Piece> pieces_of(std::span<const Found> found) {
    std::vector<Piece> pieces(found.size());
    std::ranges::transform(found, pieces.begin(), &Found::piece);
    return pieces;
}

bool shows_a_stone(const Recipe& recipe, std::span<const Found> found) {
    return std::ranges::any_of(found, [&](const Found& each) {
        return !each.piece.is_cut && each.piece.area > area_of_a_stone(recipe);
    });
}

FrameFinds find_on_side(const Recipe& recipe, Size frame, Side side, const Rows<Swatch>& swatches) {
    return find_all(recipe, frame, side, swatches, nullptr);
}

FrameFinds find_in_frame(const Recipe& recipe, Size frame, const Rows<Swatch>& front,
                         const Rows<Swatch>& back) {
    const bool is_apart = recipe.pieces.value().is_back_apart;
    FrameFinds finds =
        find_all(recipe, frame, Side::front, front, recipe.cameras > 1 && !is_apart ? &back : nullptr);
    if (is_apart) {
        FrameFinds behind = find_on_side(recipe, frame, Side::back, back);
        add_back_surfaces(finds.pieces, behind.pieces);
        finds.lighting = std::max(finds.lighting, behind.lighting);
    }
    classify_all(recipe, finds.pieces);
    return finds;
}

TaughtFinder::TaughtFinder(const Recipe& recipe, Size strip)
    : TaughtFinder(recipe, strip, Side::front, nullptr, nullptr, among_pieces(recipe)) {
    if (recipe.cameras > 1) back_.emplace(model_, Side::back, nullptr);
    band_.emplace(columns_, model_.step);
}

TaughtFinder::TaughtFinder(const Recipe& recipe, Size frame, Side side, const Rows<Swatch>* own,
                           const Rows<Swatch>* other, GreyStones grey_stones)
    : recipe_(recipe),
      model_(*recipe.taught),
      side_(side),
      columns_(frame.width / model_.step),
      back_shift_{recipe.pieces.value().back_right / model_.step, recipe.pieces->back_down / model_.step,
                  recipe.model->mirrors_back},
      own_(model_, side, own),
      solid_(recipe, side, frame, grey_stones),
      labeller_(most_rows(recipe)),
      lone_shadows_({columns_, most_rows(recipe), area_of_a_stone(recipe), model_.outlining.largest_hole}) {
    if (other != nullptr) back_.emplace(model_, Side::back, other);
}

// Rows are used as soon as they are added, while they are still in the cache.
void TaughtFinder::add(const Rows<Swatch>& own, const Rows<Swatch>& other, int rows) {
    for (int row = 0; row < rows; ++row) {
        own_.add(own[row]);
        if (back_) back_->add(other[row]);
        const std::int64_t ready = back_ ? std::min(own_.end(), back_->end() + back_shift_.down) : own_.end();
        while (rows_weighed_ < ready) add_row(own_[rows_weighed_]);
        if (own_.end() % 8 != 0) continue;
        const std::int64_t needed = open_from();
        own_.drop_before(needed);
        if (back_) back_->drop_before(needed - back_shift_.down);
    }
}

void TaughtFinder::add_row(std::span<const Swatch> row) {
    const auto [solid, with_shadows] = solid_.add(row);
    if (rows_weighed_++ < solid_.delay()) return;
    if (band_ && band_->note(solid)) own_.note_lost();
    for (const auto& [run, label] : labeller_.add_row(solid)) {
        std::vector<RowRun>& runs = labeller_.content_of(label).runs;
        if (runs.empty()) runs.reserve(32);
        runs.push_back({labeller_.rows(), run});
    }
    labeller_.end_row([this](Blobs::Blob& blob) { note_ended(blob); });
    note_grey_stones(lone_shadows_.add_row(with_shadows));
}

void TaughtFinder::close() {
    while (rows_weighed_ < own_.end()) add_row(own_[rows_weighed_]);
    while (labeller_.rows() < own_.end()) add_row({});
    labeller_.close([this](Blobs::Blob& blob) { note_ended(blob); });
    note_grey_stones(lone_shadows_.close());
}

std::int64_t TaughtFinder::open_from() const {
    return std::min(labeller_.open_from(), lone_shadows_.open_from());
}

void TaughtFinder::note_ended(Blobs::Blob& blob) {
    if (blob.extent.area <= recipe_.pieces->area_above) return;
    Region whole(std::move(blob.content.runs), blob.extent);
    lone_shadows_.note_piece(whole);
    if (ended_.size() > most_pieces) return;
    if (blob.has_hole) whole = whole.with_holes_filled(model_.outlining.largest_hole);
    const std::optional<Parts> parts = parts_by_material(whole);
    if (!parts) return note_one_material(std::move(whole));
    for (Region& part : whole.split(*parts)) note_one_material(std::move(part));
}

void TaughtFinder::note_grey_stones(std::vector<Region> stones) {
    for (Region& stone : stones) {
        if (ended_.size() > most_pieces) return;
        // Its flecks give way to it. In a stream they may have gone out with an earlier strip, so all stay.
        if (model_.light_rows == 0) {
            std::erase_if(ended_, [&](const Found& fleck) { return stone.holds(fleck.region); });
        }
        note_one_material(std::move(stone));
    }
}

std::optional<Parts> TaughtFinder::parts_by_material(const Region& region) const {
    const std::uint32_t area_above = recipe_.pieces->area_above;
    if (model_.outlining.contact <= 0 || region.extent().area <= 2L * area_above) return std::nullopt;
    const auto surface = mixed_surface(region, own_, model_.scenery[side_]->tables, area_above);
    return surface ? part_by_material(region, *surface, model_.outlining, area_above) : std::nullopt;
}

void TaughtFinder::note_one_material(Region region) {
    const std::optional<Parts> parts =
        part_at_necks(region, recipe_.pieces->neck, recipe_.pieces->area_above);
    if (!parts) return note_piece(std::move(region));
    for (Region& part : region.split(*parts)) note_piece(std::move(part));
}

void TaughtFinder::note_piece(Region region) {
    if (region.extent().area <= recipe_.pieces->area_above) return;
    Found& found = ended_.emplace_back(Found{std::move(region)});
    gauge_.take_on(found.region, measure_outline(found.region, found.traits));
    gauge_.measure(own_, {}, surface_in(found.traits, 0));
    own_.note_used_from(found.region.extent().top);
    if (!back_) return;
    gauge_.measure(*back_, back_shift_, surface_in(found.traits, 1));
    back_->note_used_from(found.region.extent().top - back_shift_.down);
    // The back camera may not have seen all of it.
    const Extent& extent = found.region.extent();
    found.piece.is_cut = extent.left < back_shift_.right || extent.right - back_shift_.right > columns_ ||
                         extent.top < back_shift_.down || extent.last_row - back_shift_.down >= back_->end();
}

std::vector<Found> TaughtFinder::take_found(std::int64_t origin) {
    std::vector<Found> pieces;
    pieces.reserve(ended_.size());
    for (Found* found : in_order(ended_, [](const Found& each) { return each.region.extent(); })) {
        const bool is_cut_behind = found->piece.is_cut;
        found->piece = found->region.extent().as_piece(model_.step, columns_, origin);
        found->piece.is_cut |= is_cut_behind;
        pieces.push_back(std::move(*found));
    }
    ended_.clear();
    return pieces;
}

void TaughtFinder::add(Each<Side, Cells>& waiting) {
    Rows<Swatch>& front = waiting[Side::front].swatches;
    Rows<Swatch>& back = waiting[Side::back].swatches;
    // Behind a mosaic, one camera's last rows wait for the next strip.
    const int rows = back_ ? std::min(front.size(), back.size()) : front.size();
    add(front, back, rows);
    front.drop_first(rows);
    if (back_) back.drop_first(rows);
}

void TaughtFinder::close(Each<Side, Cells>& waiting) {
    add(waiting);
    close();
}

std::vector<Piece> TaughtFinder::take(std::int64_t origin) {
    std::vector<Found> found = take_found(origin);
    classify_all(recipe_, found);
    return pieces_of(found);
}

std::int64_t TaughtFinder::depends_from() const {
    return open_from() - solid_.delay() - model_.light_rows;
}

Lighting TaughtFinder::take_lighting() {
    return std::max(own_.take_lighting(), back_ ? back_->take_lighting() : Lighting::corrected);
}

}  // namespace oresight
