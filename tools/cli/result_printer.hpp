#pragma once

#include "service/domain/result.hpp"
#include "tools/cli/output.hpp"

namespace oresight::tools {

/// Prints a header where the format has one, then results.
class ResultPrinter {
public:
    ResultPrinter(Format format, std::size_t longest_name);

    void print(const Result& result) const;

private:
    template <typename... Numbers>
    [[nodiscard]] std::string row(std::string_view frame, std::string_view decision,
                                  const Numbers&... numbers) const;
    [[nodiscard]] std::string table_row(const Result& result) const;

    Format format_;
    std::size_t frame_width_;
};

}  // namespace oresight::tools
