#include "service/explain/overlay.hpp"

#include <opencv2/imgproc.hpp>
#include "kernels/cpu/cpu_backend.hpp"
#include "service/explain/cell_pictures.hpp"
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

}  // namespace

std::vector<Ink> inks_of(const Recipe& recipe) {
    if (recipe.pieces) return {masked_ink, solid_ink, counted_ink, accepted_ink, rejected_ink};
    return {masked_ink, solid_ink, longest_ink, counted_ink};
}

void Overlay::draw(cv::Mat3b& picture, Side side, const ImageView& frame) {
    const Size size = frame.size;
    const int step = recipe_.model->sampling.step;
    const auto cpu = make_cpu_backend(1);
    const auto [totals, cells] = inspect_whole(
        *cpu->make_inspector(),
        {.model = recipe_.model, .side = side, .frame = frame, .own_grid = CellGrid{.side = 1}});
    const cv::Mat1b solid = picture_of(cells.solid, divide_up(size.width, step));

    if (const auto& mask = recipe_.model->mask(side)) {
        tint(picture, cv::Mat(picture_of(*mask, size).pixels).reshape(1, size.height) == 0, masked_ink, 0.4);
    }
    if (side == Side::front) {
        tint(picture, at_frame_size(solid, step, size), solid_ink, recipe_.pieces ? 0.12 : 0.25);
    }
    tint(picture, picture_of(cells.counts, size.width), counted_ink, recipe_.pieces ? 0.3 : 0.85);

    if (recipe_.pieces) {
        if (side == Side::front) find_regions(solid);
        if (regions_.size() == cv::Size(divide_up(size.width, step), divide_up(size.height, step))) {
            draw_pieces(picture, side, size);
        }
    } else if (const cv::Rect column = longest_column(solid, static_cast<int>(totals.span));
               !column.empty()) {
        const double scale = static_cast<double>(step) * picture.cols / size.width;
        cv::rectangle(picture, column.tl() * scale, column.br() * scale, longest_ink.scalar(),
                      std::max(2, picture.cols / 400));
    }
}

// No two pieces have the same box. One of a stream may begin above the picture, and show as several parts.
void Overlay::find_regions(const cv::Mat1b& solid) {
    const int step = recipe_.model->sampling.step;
    cv::Mat1i labels;
    cv::Mat1i boxes;
    cv::Mat centres;
    std::vector<std::uint8_t> marks(
        static_cast<std::size_t>(cv::connectedComponentsWithStats(solid, labels, boxes, centres, 4)));
    for (const Piece& piece : pieces_) {
        const cv::Rect own(piece.left / step, piece.top / step, piece.width / step, piece.height / step);
        for (int label = 1; label < boxes.rows; ++label) {
            const cv::Rect box(boxes(label, 0), boxes(label, 1), boxes(label, 2), boxes(label, 3));
            if (box == own || (own.y < 0 && box.y == 0 && (box & own) == box)) {
                marks.begin()[label] = static_cast<std::uint8_t>(static_cast<int>(piece.decision) + 1);
            }
        }
    }
    regions_.create(solid.size());
    std::transform(labels.begin(), labels.end(), regions_.begin(),
                   [&](int label) { return marks.begin()[label]; });
}

void Overlay::draw_pieces(cv::Mat3b& picture, Side side, Size frame) const {
    const double scale = static_cast<double>(picture.cols) / frame.width;
    const auto place = [&](cv::Point2d front) {
        if (side == Side::back) front -= cv::Point2d(recipe_.pieces->back_right, recipe_.pieces->back_down);
        if (side == Side::back && recipe_.model->mirrors_back) front.x = frame.width - front.x;
        return cv::Point(front * scale);
    };
    const int step = recipe_.model->sampling.step;
    const int thickness = std::max(1, picture.cols / 900);
    for (const Decision decision : {Decision::accept, Decision::reject}) {
        std::vector<std::vector<cv::Point>> outlines;
        cv::findContours(at_frame_size(regions_ == static_cast<int>(decision) + 1, step, frame), outlines,
                         cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
        for (auto& outline : outlines) std::ranges::transform(outline, outline.begin(), place);
        cv::polylines(picture, outlines, true, ink_for(decision).scalar(), thickness, cv::LINE_AA);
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
