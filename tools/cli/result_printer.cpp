#include "tools/cli/result_printer.hpp"

#include <algorithm>

#include "service/base/text.hpp"

namespace oresight::tools {

ResultPrinter::ResultPrinter(Format format, std::size_t longest_name)
    : format_(format), frame_width_(std::clamp<std::size_t>(longest_name, 5, 40)) {
    if (format == Format::csv) print_line(csv_header(CsvColumns::replay));
    if (format == Format::table) {
        print_line(row("frame", "decision", "span", "area", "sum_front", "sum_back", "sum", "grade"));
    }
}

void ResultPrinter::print(const Result& result) const {
    switch (format_) {
        case Format::jsonl: return print_line(to_json(result));
        case Format::csv: return print_line(csv_row(to_json(result), CsvColumns::replay));
        case Format::table: return print_line(printable(table_row(result)));
    }
}

template <typename... Numbers>
std::string ResultPrinter::row(std::string_view frame, std::string_view decision,
                               const Numbers&... numbers) const {
    return fmt::format("{:<{}}  {:<8}", frame, frame_width_, decision) +
           (std::string() + ... + fmt::format(" {:>9}", numbers));
}

std::string ResultPrinter::table_row(const Result& result) const {
    if (const Fault* fault = result.fault()) {
        return fmt::format("{} {}: {}", row(result.frame, "fault"), name_of(fault->code), fault->message);
    }
    const Verdict& verdict = *result.verdict();
    return row(result.frame, name_of(verdict.decision), verdict.span, verdict.area, verdict.sum_front,
               verdict.sum_back, verdict.sum(), fmt::format("{:.4f}", verdict.grade));
}

}  // namespace oresight::tools
