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
    if (!is_short()) last = rows_of(strip, height - rows, rows, 2 * margin - rows);
}

bool SeamJoiner::takes(const StripEnds& ends) const {
    return height_ == 0 || (ends.first.width == kept_.width && ends.first.format == kept_.format);
}

void SeamJoiner::add(const StripEnds& ends, const Cells& alone, Inspector& inspector, Cells& out) {
    const std::int64_t top = height_;
    kept_.format = ends.first.format;
    kept_.width = ends.first.width;
    kept_.bytes.insert(kept_.bytes.end(), ends.first.bytes.begin(), ends.first.bytes.end());
    height_ += ends.first.rows();
    inspect_kept(ends.is_short() ? height_ - ends.margin : top + ends.margin, inspector, out);

    if (!ends.is_short()) {
        height_ = top + ends.height;
        hand_on(alone, top, height_ - ends.margin, out);
        kept_ = ends.last;
    } else if (const int spare = kept_.rows() - 2 * ends.margin; spare > 0) {
        kept_.bytes.erase(kept_.bytes.begin(),
                          kept_.bytes.begin() + spare * static_cast<std::ptrdiff_t>(kept_.row_bytes()));
    }
}

void SeamJoiner::close(Inspector& inspector, Cells& out) {
    inspect_kept(height_, inspector, out);
}

void SeamJoiner::inspect_kept(std::int64_t end, Inspector& inspector, Cells& out) {
    if (end <= handed_on_) return;
    const Payload payload{nullptr, kept_.bytes, kept_.format, {kept_.width, kept_.rows()}, kept_.row_bytes()};
    const Picture picture = decode(payload, {.keeps_mosaics = true}, nullptr);
    hand_on(inspect_whole(inspector, {model_, side_, picture.view}).cells, height_ - kept_.rows(), end, out);
}

void SeamJoiner::hand_on(const Cells& from, std::int64_t top, std::int64_t end, Cells& out) {
    const int first_row = static_cast<int>(std::exchange(handed_on_, end) - top) / model_->sampling.step;
    const int end_row = static_cast<int>(end - top) / model_->sampling.step;
    if (model_->takes_swatches) return out.swatches.append(from.swatches, first_row, end_row);
    if (side_ == Side::front) out.solid.append(from.solid, first_row, end_row);
    out.counts.append(from.counts, first_row, end_row);
}

}  // namespace oresight
