#pragma once

#include "service/domain/features.hpp"
#include "service/domain/result_csv.hpp"
#include "tools/cli/output.hpp"

namespace oresight::tools {

/// Prints a header where the format has one, then results. A table and CSV have a row for each piece.
class ResultPrinter {
public:
    ResultPrinter(Format format, std::size_t longest_name, ResultShape shape);

    void print(const Result& result) const;

private:
    [[nodiscard]] std::string row(std::string_view frame, std::string_view decision,
                                  std::span<const std::string> cells) const;
    [[nodiscard]] std::vector<std::string> cells_of(const Piece& piece, const Verdict& verdict) const;
    void print_rows(const Result& result) const;

    Format format_;
    std::size_t frame_width_;
    ResultShape shape_;
    ResultCsv csv_;
    std::vector<FeatureInfo> features_;
    std::vector<std::string> headings_;
};

}  // namespace oresight::tools
