#include "service/explain/overlay.hpp"

#include <opencv2/imgproc.hpp>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/host.hpp"
#include "service/explain/cell_pictures.hpp"
#include "service/pieces/labeller.hpp"
#include "service/pieces/neck_parting.hpp"
#include "service/pieces/taught_finder.hpp"
#include "service/recipe/mask_picture.hpp"

namespace oresight {
namespace {

/// `where` has the frame's size. A speck stays visible however small the picture is.
void tint(cv::Mat3b& picture, const cv::Mat& where, const Ink& ink, double strength) {
    cv::Mat scaled;
    cv::resize(where, scaled, picture.size(), 0, 0,
               picture.cols < where.cols ? cv::INTER_AREA : cv::INTER_NEAREST);
    cv::Mat3b tinted;
    cv::addWeighted(picture, 1 - strength, cv::Mat(picture.size(), CV_8UC3, ink.scalar()), strength, 0,
                    tinted);
    tinted.copyTo(picture, scaled);
}

/// In cells: the column whose ends are `span` apart.
cv::Rect longest_column(const cv::Mat1b& solid, int span) {
    for (int y = 0; span > 0 && y + span < solid.rows; ++y) {
        for (int x = 0; x < solid.cols; ++x) {
            if (solid(y, x) != 0 && solid(y + span, x) != 0) return {x, y, 1, span + 1};
        }
    }
    return {};
}

cv::Mat at_frame_size(const cv::Mat& cells, int step, Size frame) {
    cv::Mat pixels;
    cv::resize(cells, pixels, {}, step, step, cv::INTER_NEAREST);
    return pixels(cv::Rect(0, 0, frame.width, frame.height));
}

const Ink& ink_for(Decision decision) {
    return decision == Decision::accept ? accepted_ink : rejected_ink;
}

/// Those of the front frame's pieces.
std::vector<Region> regions_in(const Recipe& recipe, Size frame, const Cells& cells) {
    std::vector<Region> regions;
    if (recipe.has_classifier()) {
        for (Found& found : find_on_side(recipe, frame, Side::front, cells.swatches).pieces) {
            regions.push_back(std::move(found.region));
        }
        return regions;
    }
    const auto note_ended = [&](Labeller<BlobRuns>::Blob& blob) {
        Region whole(std::move(blob.content.runs), blob.extent);
        const auto parts = part_at_necks(whole, recipe.pieces->neck, recipe.pieces->area_above);
        std::ranges::move(parts ? whole.split(*parts) : std::vector{std::move(whole)},
                          std::back_inserter(regions));
    };
    Labeller<BlobRuns> labeller(max_frame_side);
    for (int row = 0; row < cells.solid.size(); ++row) {
        for (const auto& [run, label] : labeller.add_row(cells.solid[row])) {
            labeller.content_of(label).runs.push_back({row, run});
        }
        labeller.end_row(note_ended);
    }
    labeller.close(note_ended);
    return regions;
}

}  // namespace

const Piece* piece_like(const Piece& wanted, std::span<const Piece> pieces) {
    const cv::Rect box = box_of(wanted);
    const Piece* best = nullptr;
    double least_distance = 0.3;
    for (const Piece& piece : pieces) {
        const bool holds_it = piece.top < 0 && box.y == 0 && (box & box_of(piece)) == box;
        const double distance = holds_it ? 0.1 : cv::jaccardDistance(box, box_of(piece));
        if (distance < least_distance) std::tie(best, least_distance) = std::pair(&piece, distance);
    }
    return best;
}

std::vector<Ink> inks_of(const Recipe& recipe) {
    if (recipe.has_classifier()) return {masked_ink, accepted_ink, rejected_ink};
    if (recipe.pieces) return {masked_ink, solid_ink, counted_ink, accepted_ink, rejected_ink};
    return {masked_ink, solid_ink, longest_ink, counted_ink};
}

void Overlay::draw(cv::Mat3b& picture, Side side, const ImageView& frame) {
    const Size size = frame.size;
    const int step = recipe_.model->sampling.step;
    const auto cpu = make_cpu_backend(1);
    const Picture lit = relit_for(recipe_, side, {.view = frame}, allocate_pages).picture;
    const auto [totals, cells] = cpu->make_inspector()->inspect(
        {.model = recipe_.model, .side = side, .frame = lit.view, .own_grid = CellGrid{.side = 1}});
    const cv::Mat1b solid = picture_of(cells.solid, divide_up(size.width, step));

    if (const auto& mask = recipe_.model->mask(side)) {
        tint(picture, cv::Mat(picture_of(*mask, size).pixels).reshape(1, size.height) == 0, masked_ink, 0.4);
    }
    if (!recipe_.has_classifier()) {
        if (side == Side::front) {
            tint(picture, at_frame_size(solid, step, size), solid_ink, recipe_.pieces ? 0.12 : 0.25);
        }
        tint(picture, picture_of(cells.counts, size.width), counted_ink, recipe_.pieces ? 0.3 : 0.85);
    }

    if (recipe_.pieces) {
        if (side == Side::front) {
            size_ = size;
            for (const Region& region : regions_in(recipe_, size, cells)) trace(region);
        }
        if (size == size_ && (side == Side::front || !recipe_.pieces->is_back_apart)) {
            draw_pieces(picture, side, size);
        }
    } else if (const cv::Rect column = longest_column(solid, static_cast<int>(totals.span));
               !column.empty()) {
        const double scale = static_cast<double>(step) * picture.cols / size.width;
        cv::rectangle(picture, column.tl() * scale, column.br() * scale, longest_ink.scalar(),
                      std::max(2, picture.cols / 400));
    }
}

void Overlay::trace(const Region& region) {
    const int step = recipe_.model->sampling.step;
    const Piece own = region.extent().as_piece(step, 0, 0);
    const Piece* piece = piece_like(own, pieces_);
    if (piece == nullptr) return;
    for (auto& corners : region.outlines(step)) borders_.push_back({piece->decision, std::move(corners)});
}

void Overlay::draw_pieces(cv::Mat3b& picture, Side side, Size frame) const {
    const double scale = static_cast<double>(picture.cols) / frame.width;
    const auto place = [&](cv::Point2d front) {
        if (side == Side::back) front -= cv::Point2d(recipe_.pieces->back_right, recipe_.pieces->back_down);
        if (side == Side::back && recipe_.model->mirrors_back) front.x = frame.width - front.x;
        return cv::Point(front * scale);
    };
    const int thickness = std::max(1, picture.cols / 900);
    for (auto [decision, corners] : borders_) {
        std::ranges::transform(corners, corners.begin(), place);
        cv::polylines(picture, corners, true, ink_for(decision).scalar(), thickness, cv::LINE_AA);
    }
    int number = 0;
    for (const Piece& piece : pieces_) {
        const cv::Point centre = place(cv::Point(piece.x, piece.y));
        const int reach =
            std::clamp(static_cast<int>(std::min(piece.width, piece.height) * scale / 6), 2, 12);
        const cv::Scalar ink = ink_for(piece.decision).scalar();
        if (piece.decision == Decision::accept) {
            cv::circle(picture, centre, reach, ink, thickness, cv::LINE_AA);
        } else {
            cv::drawMarker(picture, centre, ink, cv::MARKER_TILTED_CROSS, 2 * reach, thickness, cv::LINE_AA);
        }
        if (!numbers_pieces_) continue;
        cv::putText(picture, std::to_string(++number), centre + cv::Point(reach + 2, -reach - 2),
                    cv::FONT_HERSHEY_SIMPLEX, 0.3 + reach / 20.0, cv::Scalar::all(255), 1 + reach / 10,
                    cv::LINE_AA);
    }
}

}  // namespace oresight
