#include "service/explain/cell_pictures.hpp"

namespace oresight {

cv::Mat1b picture_of(const Rows<Run>& solid, int columns) {
    cv::Mat1b picture(solid.size(), columns, std::uint8_t{0});
    for (int row = 0; row < solid.size(); ++row) {
        for (const Run run : solid[row]) std::fill(picture[row] + run.first, picture[row] + run.end, 255);
    }
    return picture;
}

cv::Mat1b picture_of(const Rows<CellCount>& counts, int columns) {
    cv::Mat1b picture(counts.size(), columns, std::uint8_t{0});
    for (int row = 0; row < counts.size(); ++row) {
        for (const CellCount cell : counts[row]) picture(row, cell.column) = 255;
    }
    return picture;
}

void paint(cv::Mat1b& picture, const Region& region, std::uint8_t value) {
    for (const auto& [row, run] : region.runs()) {
        std::fill_n(&picture(static_cast<int>(row), run.first), run.end - run.first, value);
    }
}

}  // namespace oresight
