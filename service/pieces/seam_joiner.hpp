#pragma once

#include "service/pieces/frame_pieces.hpp"

namespace oresight {

/// Tight rows as their camera gave them: colour, or a mosaic that starts on an even row.
struct RawRows {
    PayloadFormat format = PayloadFormat::bgr8;
    int width = 0;
    std::vector<std::uint8_t> bytes;

    [[nodiscard]] std::size_t row_bytes() const;
    [[nodiscard]] int rows() const {
        return bytes.empty() ? 0 : static_cast<int>(bytes.size() / row_bytes());
    }
    [[nodiscard]] bool fits(const RawRows& other) const {
        return width == other.width && format == other.format;
    }
};
using SharedRows = std::shared_ptr<const RawRows>;

/// What a stream keeps of one camera's strip, once its buffer is gone.
struct StripEnds {
    /// Throws `FrameError` for a mosaic with an odd number of rows.
    StripEnds(const Picture& strip, const Model& model);

    [[nodiscard]] bool is_short() const { return height <= 2 * margin; }

    /// Does the joiner's work at its upper seam ahead of time, on a guess at the `last` of the strip above.
    void inspect_seam(SharedRows above, const SharedModel& model, Side side, Inspector& inspector);

    int height = 0;
    /// The cells of so many rows at either end depend on the next strip's pixels. A multiple of the step.
    int margin = 0;
    /// The margin, and the rows beside it on which it depends. Of a short strip, all.
    RawRows first;
    /// The same, padded at the top to twice the margin, which keeps the cells' grid. Of a short strip, none.
    SharedRows last;
    SharedRows guess;
    Cells seam;
};

/// Turns one camera's strips, each inspected alone, into the cells of the one tall picture. The rows around
/// each seam are inspected again together, so the 2x2 rule, erosion, the prefilter and demosaicing all see
/// across it.
class SeamJoiner {
public:
    SeamJoiner(SharedModel model, Side side) : model_(std::move(model)), side_(side) {}

    /// Whether that strip has the width and the pixel format of those before it.
    [[nodiscard]] bool takes(const StripEnds& ends) const;

    /// These add the rows of cells that have become certain to `out`.
    void add(const StripEnds& ends, const Cells& alone, Inspector& inspector, Cells& out);
    void close(Inspector& inspector, Cells& out);

private:
    /// `from` starts at the row of pixels `top`.
    void hand_on(const Cells& from, std::int64_t top, std::int64_t end, Cells& out);
    void inspect_kept(std::int64_t end, Inspector& inspector, Cells& out);

    SharedModel model_;
    Side side_;
    /// The picture's last rows so far, which end at `height_`.
    SharedRows kept_ = std::make_shared<RawRows>();
    std::int64_t height_ = 0;
    std::int64_t handed_on_ = 0;
};

}  // namespace oresight
