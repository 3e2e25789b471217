#include "tests/support/reference.hpp"

#include <algorithm>
#include <vector>

namespace oresight::test {
namespace {

class Grid {
public:
    template <typename Rule>
    Grid(Size size, Rule is_set) : size_{std::max(size.width, 0), std::max(size.height, 0)} {
        for (int y = 0; y < size_.height; ++y) {
            for (int x = 0; x < size_.width; ++x) cells_.push_back(is_set(x, y));
        }
    }

    [[nodiscard]] Size size() const { return size_; }
    [[nodiscard]] bool at(int x, int y) const { return cells_.begin()[y * size_.width + x]; }
    [[nodiscard]] std::uint32_t count() const {
        return static_cast<std::uint32_t>(std::ranges::count(cells_, true));
    }

    [[nodiscard]] Grid eroded() const {
        return {{size_.width - 1, size_.height - 1}, [this](int x, int y) {
                    return at(x, y) && at(x + 1, y) && at(x, y + 1) && at(x + 1, y + 1);
                }};
    }
    [[nodiscard]] Grid dilated() const {
        return {{size_.width - 1, size_.height - 1}, [this](int x, int y) {
                    return at(x, y) || at(x + 1, y) || at(x, y + 1) || at(x + 1, y + 1);
                }};
    }

private:
    Size size_;
    std::vector<bool> cells_;
};

bool is_kept(const Inspection& inspection, int x, int y) {
    const auto& mask = inspection.model->mask(inspection.side);
    if (!mask) return true;
    const int scale = mask->size() == inspection.frame.size ? 1 : inspection.model->sampling.step;
    return mask->keeps(x / scale, y / scale);
}

std::uint32_t span_of(const Grid& solid) {
    int span = 0;
    for (int x = 0; x < solid.size().width; ++x) {
        int first = -1;
        for (int y = 0; y < solid.size().height; ++y) {
            if (!solid.at(x, y)) continue;
            if (first < 0) first = y;
            span = std::max(span, y - first);
        }
    }
    return static_cast<std::uint32_t>(span);
}

}  // namespace

Measurement reference(const Inspection& inspection) {
    const Model& model = *inspection.model;
    ImageView frame = inspection.frame;
    std::vector<std::uint8_t> smooth;
    if (model.prefilter) {
        for (int y = 0; y < frame.size.height; ++y) {
            smooth.insert(smooth.end(), frame.row(y), frame.row(y) + frame.row_bytes());
        }
        smooth = reference(*model.prefilter, {smooth.data(), frame.row_bytes(), frame.size});
        frame = {smooth.data(), static_cast<std::ptrdiff_t>(frame.row_bytes()), frame.size, frame.order};
    }
    const Grid hits(frame.size, [&](int x, int y) {
        return model.cube.contains(frame.colour_at(x, y)) && (!model.mask_sums || is_kept(inspection, x, y));
    });
    const std::uint32_t sum = hits.eroded().dilated().count();
    if (inspection.side == Side::back) return {.sum = sum};

    const Sampling& sampling = model.sampling;
    const Grid cells(grid_size(frame.size, sampling.step), [&](int column, int row) {
        const int x = column * sampling.step;
        const int y = row * sampling.step;
        const Colour colour = frame.colour_at(x, y);
        const int value = sampling.channel == Channel::blue    ? colour.blue
                          : sampling.channel == Channel::green ? colour.green
                                                               : colour.red;
        const bool is_past =
            sampling.polarity == Polarity::above ? value > sampling.threshold : value < sampling.threshold;
        return is_past && is_kept(inspection, x, y);
    });
    const Grid solid = cells.eroded();
    return {.sum = sum, .area = solid.count(), .span = span_of(solid)};
}

}  // namespace oresight::test
