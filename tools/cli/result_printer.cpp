#include "tools/cli/result_printer.hpp"

#include "service/base/text.hpp"

namespace oresight::tools {
namespace {

std::string shot_text(const std::optional<Shot>& shot) {
    return !shot ? ""
                 : fmt::format(" nozzles {}-{} at {:.1f} ms for {:.1f}{}", shot->first_nozzle,
                               shot->last_nozzle, in_ms(shot->open), in_ms(shot->length),
                               2 * shot->open + shot->length < Microseconds(0) ? ", too late" : "");
}

}  // namespace

ResultPrinter::ResultPrinter(Format format, std::size_t longest_name, ResultShape shape)
    : format_(format),
      frame_width_(std::clamp<std::size_t>(longest_name, 5, 40)),
      shape_(std::move(shape)),
      csv_(false, shape_) {
    if (!shape_.has_pieces) headings_.emplace_back("span");
    for (const Feature feature : all<Feature>) {
        const FeatureInfo& info = info_of(feature);
        // A line of a terminal has no room for a piece's corner beside its centre.
        if (info.is_by_class || info.needs_classifier || (info.needs_pieces && !shape_.has_pieces) ||
            feature == Feature::left || feature == Feature::top) {
            continue;
        }
        headings_.emplace_back(features_.emplace_back(info).name);
    }
    headings_.insert(headings_.end(), shape_.classes.begin(), shape_.classes.end());

    if (format == Format::csv) print_line(csv_.header());
    if (format == Format::table) print_line(row("frame", "decision", headings_));
}

void ResultPrinter::print(const Result& result) const {
    switch (format_) {
        case Format::jsonl: return print_line(to_json(result));
        case Format::csv: return print_line(csv_.rows(to_json(result)));
        case Format::table: return print_rows(result);
    }
}

std::string ResultPrinter::row(std::string_view frame, std::string_view decision,
                               std::span<const std::string> cells) const {
    std::string line = fmt::format("{:<{}}  {:<8}", frame, frame_width_, decision);
    for (std::size_t column = 0; column < cells.size(); ++column) {
        line += fmt::format(" {:>{}}", cells[column],
                            std::max<std::size_t>(headings_[column].size(), shape_.has_pieces ? 6 : 9));
    }
    return printable(line);
}

std::vector<std::string> ResultPrinter::cells_of(const Piece& piece, const Verdict& verdict) const {
    std::vector<std::string> cells;
    if (!shape_.has_pieces) cells.push_back(std::to_string(verdict.span));
    for (const FeatureInfo& feature : features_) {
        cells.push_back(feature.needs_pieces && !verdict.pieces
                            ? ""
                            : fmt::format("{:.{}f}", feature.of(piece, 0), feature.is_whole() ? 0 : 4));
    }
    const auto names = verdict.class_names ? std::span(*verdict.class_names) : std::span<const std::string>();
    for (const std::string& name : shape_.classes) {
        const auto own = std::ranges::find(names, name);
        cells.push_back(own == names.end() ? "" : std::to_string(piece.classes.begin()[own - names.begin()]));
    }
    return cells;
}

void ResultPrinter::print_rows(const Result& result) const {
    if (const Fault* fault = result.fault()) {
        return print_line(row(result.frame, "fault", {}) +
                          printable(fmt::format(" {}: {}", name_of(fault->code), fault->message)));
    }
    const Verdict& verdict = *result.verdict();
    if (!verdict.pieces) {
        return print_line(row(result.frame, name_of(verdict.decision), cells_of(verdict.whole(), verdict)));
    }
    const std::string doubt = result.suspect.empty() ? "" : fmt::format(" suspect: {}", result.suspect);
    if (verdict.decision == Decision::empty) print_line(row(result.frame, "empty", {}) + doubt);
    for (const Piece& piece : *verdict.pieces) {
        print_line(row(result.frame, name_of(piece.decision), cells_of(piece, verdict)) +
                   (verdict.piece_classes
                        ? printable(fmt::format(" {}, score {:.4f}", verdict.class_of(piece), piece.score))
                        : "") +
                   (piece.is_cut ? " cut" : "") + (piece.is_repeat ? " repeat" : "") + shot_text(piece.shot) +
                   doubt);
    }
}

}  // namespace oresight::tools
