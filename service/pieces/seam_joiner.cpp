#include "service/pieces/seam_joiner.hpp"

namespace oresight {
namespace {

/// With so many black rows above them.
RawRows rows_of(const Picture& picture, int first, int count, int padding = 0) {
    const ImageView& view = picture.view;
    RawRows rows{view.order == ChannelOrder::bgr ? PayloadFormat::bgr8 : PayloadFormat::rgb8,
                 view.size.width};
    const auto& mosaic = picture.mosaic;
    if (mosaic) rows.format = format_of(mosaic->pattern);
    rows.bytes.reserve(rows.row_bytes() * static_cast<std::size_t>(padding + count));
    rows.bytes.resize(rows.row_bytes() * static_cast<std::size_t>(padding));
    for (int y = first; y < first + count; ++y) {
        const std::uint8_t* row = mosaic ? mosaic->top_row + y * mosaic->stride : view.row(y);
        rows.bytes.insert(rows.bytes.end(), row, row + rows.row_bytes());
    }
    return rows;
}

/// The rows of `above` from `first` on, and then those of `below`.
RawRows joined(const RawRows& above, const RawRows& below, int first = 0) {
    RawRows rows{below.format, below.width};
    rows.bytes.reserve(above.bytes.size() + below.bytes.size());
    rows.bytes.assign(above.bytes.begin() + first * static_cast<std::ptrdiff_t>(below.row_bytes()),
                      above.bytes.end());
    rows.bytes.insert(rows.bytes.end(), below.bytes.begin(), below.bytes.end());
    return rows;
}

Cells cells_of(const RawRows& rows, const SharedModel& model, Side side, Inspector& inspector) {
    const Payload payload{nullptr, rows.bytes, rows.format, {rows.width, rows.rows()}, rows.row_bytes()};
    const Picture picture = decode(payload, {.keeps_mosaics = true}, nullptr);
    return inspector.inspect({model, side, picture.view}).cells;
}

}  // namespace

std::size_t RawRows::row_bytes() const {
    return static_cast<std::size_t>(width) * (format < PayloadFormat::image_file ? bytes_per_pixel : 1);
}

StripEnds::StripEnds(const Picture& strip, const Model& model) : height(strip.view.size.height) {
    const bool is_mosaic = strip.mosaic.has_value();
    if (is_mosaic && height % 2 != 0) {
        throw FrameError(FaultCode::wrong_size, "it has {} rows, and a Bayer strip needs an even number",
                         height);
    }
    const int reach = (model.takes_swatches ? 0 : 1) + (model.prefilter ? model.prefilter->size / 2 : 0) +
                      (is_mosaic ? 1 : 0);
    margin = round_up(reach, std::max(model.sampling.step, is_mosaic ? 2 : 1));
    const int rows = margin + round_up(reach, is_mosaic ? 2 : 1);
    first = rows_of(strip, 0, is_short() ? height : rows);
    if (!is_short()) last = std::make_shared<RawRows>(rows_of(strip, height - rows, rows, 2 * margin - rows));
}

void StripEnds::inspect_seam(SharedRows above, const SharedModel& model, Side side, Inspector& inspector) {
    if (!above || !above->fits(first) || is_short() || margin == 0) return;
    seam = cells_of(joined(*above, first), model, side, inspector);
    guess = std::move(above);
}

bool SeamJoiner::takes(const StripEnds& ends) const {
    return height_ == 0 || kept_->fits(ends.first);
}

void SeamJoiner::add(const StripEnds& ends, const Cells& alone, Inspector& inspector, Cells& out) {
    const std::int64_t top = height_;
    if (ends.guess == kept_) {
        hand_on(ends.seam, top - kept_->rows(), top + ends.margin, out);
    } else {
        kept_ = std::make_shared<RawRows>(
            joined(*kept_, ends.first, std::max(kept_->rows() - 2 * ends.margin, 0)));
        height_ += ends.first.rows();
        inspect_kept(ends.is_short() ? height_ - ends.margin : top + ends.margin, inspector, out);
    }
    if (ends.is_short()) return;
    height_ = top + ends.height;
    hand_on(alone, top, height_ - ends.margin, out);
    kept_ = ends.last;
}

void SeamJoiner::close(Inspector& inspector, Cells& out) {
    inspect_kept(height_, inspector, out);
}

void SeamJoiner::inspect_kept(std::int64_t end, Inspector& inspector, Cells& out) {
    if (end <= handed_on_) return;
    hand_on(cells_of(*kept_, model_, side_, inspector), height_ - kept_->rows(), end, out);
}

void SeamJoiner::hand_on(const Cells& from, std::int64_t top, std::int64_t end, Cells& out) {
    const int first_row = static_cast<int>(std::exchange(handed_on_, end) - top) / model_->sampling.step;
    const int end_row = static_cast<int>(end - top) / model_->sampling.step;
    if (model_->takes_swatches) return out.swatches.append(from.swatches, first_row, end_row);
    if (side_ == Side::front) out.solid.append(from.solid, first_row, end_row);
    out.counts.append(from.counts, first_row, end_row);
}

}  // namespace oresight
