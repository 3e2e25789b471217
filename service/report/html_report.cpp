#include "service/report/html_report.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/host.hpp"
#include "service/base/text.hpp"
#include "service/codec/matrix.hpp"

namespace oresight::report {
namespace {

constexpr std::size_t most_thumbnails = 12;
constexpr double plot_width = 400;
constexpr double plot_height = 150;

constexpr const char* style = R"(
body{font:16px/1.4 system-ui,sans-serif;color:#1c2430;background:#fff;max-width:1400px;margin:auto;padding:1em}
section{display:flex;flex-wrap:wrap;gap:1em 2em}figure{margin:0;max-width:440px;overflow-wrap:anywhere}
svg{width:440px;max-width:100%;font-size:13px}img{max-width:49%;margin-right:2px}b{font-size:2em;display:block}
.bar{fill:#7f9cc7}.limit{stroke:#b42318;stroke-width:2}.axis{stroke:#667}
polyline{fill:none;stroke:#1d4ed8;stroke-width:2}.purity{stroke:#b45309;stroke-dasharray:6 3})";

std::string escaped(const std::string& text) {
    std::string html;
    for (const char letter : as_published(printable(text))) {
        switch (letter) {
            case '<': html += "&lt;"; break;
            case '>': html += "&gt;"; break;
            case '&': html += "&amp;"; break;
            case '"': html += "&quot;"; break;
            case '\'': html += "&apos;"; break;
            default: html += letter;
        }
    }
    return html;
}

/// A chart whose x axis runs from 0 to `end`.
class Plot {
public:
    explicit Plot(double end) : end_(end > 0 ? end : 1) {}

    [[nodiscard]] double x(double value) const { return value / end_ * plot_width; }
    static double y(double share) { return plot_height * (1 - share); }
    void add(const std::string& shape) { shapes_ += shape; }
    void add_limit(double value) {
        add(fmt::format(
            R"(<path class="limit" d="M{0:.1f} -4V{1}"/><text x="{0:.1f}" y="-8" text-anchor="middle">{2:.6g}</text>)",
            x(value), plot_height, value));
    }
    [[nodiscard]] std::string figure(const std::string& caption) const {
        return fmt::format(
            R"(<figure><svg viewBox="-20 -24 440 196" role="img" aria-label="{0}">{1}<path class="axis" d="M0 {2}H{3}"/>)"
            R"(<text y="167">0</text><text x="{3}" y="167" text-anchor="end">{4:.6g}</text></svg><figcaption>{0}</figcaption></figure>)",
            caption, shapes_, plot_height, plot_width, end_);
    }

private:
    double end_;
    std::string shapes_;
};

std::string histogram(std::string_view name, std::vector<double> values,
                      const std::vector<std::optional<double>>& limits) {
    constexpr std::size_t bars = 40;
    double end = values.empty() ? 0 : std::ranges::max(values);
    for (const auto& limit : limits) end = std::max(end, limit.value_or(0));
    Plot plot(end);
    std::array<std::size_t, bars> counts{};
    for (const double value : values) {
        ++counts.at(std::min(static_cast<std::size_t>(plot.x(value) / plot_width * bars), bars - 1));
    }
    const std::size_t tallest = std::ranges::max(counts);
    for (std::size_t bar = 0; bar < bars; ++bar) {
        if (counts.at(bar) == 0) continue;
        const double top = std::min(
            Plot::y(static_cast<double>(counts.at(bar)) / static_cast<double>(tallest)), plot_height - 2);
        plot.add(fmt::format(
            R"(<rect class="bar" x="{}" y="{:.1f}" width="9" height="{:.1f}"><title>{} pairs</title></rect>)",
            bar * 10, top, plot_height - top, counts.at(bar)));
    }
    for (const auto& limit : limits) {
        if (limit) plot.add_limit(*limit);
    }
    return plot.figure(fmt::format("{}; the tallest bar has {}", name, tallest));
}

std::string histograms(std::span<const Replayed> pairs, const Recipe& recipe) {
    std::vector<double> sums;
    std::vector<double> grades;
    std::vector<double> spans;
    for (const Replayed& pair : pairs) {
        const Verdict* verdict = pair.result.verdict();
        if (verdict != nullptr) spans.push_back(verdict->span);
        if (verdict == nullptr || !verdict->present()) continue;
        sums.push_back(verdict->sum());
        grades.push_back(verdict->grade);
    }
    return histogram("Sum of each piece", sums, {recipe.sum.least, recipe.sum.most}) +
           histogram("Grade of each piece", grades, {recipe.grade.least, recipe.grade.most}) +
           histogram("Span of each pair", spans, {recipe.span_above});
}

std::string tradeoff(std::span<const Replayed> pairs, const Recipe& recipe) {
    const std::vector<Yield> curve = yield_curve(pairs, recipe, 100);
    Plot plot(curve.back().limit);
    std::string recovery;
    std::string purity;
    for (const Yield& point : curve) {
        recovery += fmt::format("{:.1f},{:.1f} ", plot.x(point.limit), Plot::y(point.recovery));
        if (point.purity) {
            purity += fmt::format("{:.1f},{:.1f} ", plot.x(point.limit), Plot::y(*point.purity));
        }
    }
    plot.add(
        fmt::format(R"(<polyline points="{}"/><polyline class="purity" points="{}"/>)", recovery, purity));
    const Yield now = yield_of(pairs, recipe);
    plot.add_limit(now.limit);
    return fmt::format(
        "<h2>Recovery and "
        "purity</h2><section><div><b>{}</b>recovery</div><div><b>{}</b>purity</div>{}</section>",
        as_percent(now.recovery), as_percent(now.purity),
        plot.figure(fmt::format("Recovery (solid) and purity (dashed), from 0 to 100%, over {}",
                                MainLimit(recipe).key())));
}

std::string thumbnail(const Replayed& pair, Side side, const Recipe& recipe) try {
    const Picture picture = decode(pair.recording->frame(pair.pair, side).fetch(allocate_pages),
                                   recipe.decoding_for(side), allocate_pages);
    return fmt::format(R"(<img alt="{}" src="{}">)", name_of(side),
                       to_data_url(thumbnail_of(picture.view, 200)));
} catch (const FrameError&) {
    return "";  // the caption names the fault
}

std::string gallery(std::string_view title, std::span<const Replayed* const> pairs, const Recipe& recipe) {
    if (pairs.empty()) return "";
    std::string figures;
    for (const Replayed* pair : pairs.first(std::min(pairs.size(), most_thumbnails))) {
        const Result& result = pair->result;
        figures += "<figure>";
        for (const Side side : sides_of(recipe.cameras)) figures += thumbnail(*pair, side, recipe);
        const std::string detail =
            result.fault() != nullptr
                ? result.fault()->message
                : fmt::format("sum {}, grade {:.4g}", result.verdict()->sum(), result.verdict()->grade);
        figures += fmt::format("<figcaption>{}: {}, {}</figcaption></figure>", escaped(result.frame),
                               name_of(result.decision()), escaped(detail));
    }
    return fmt::format("<h2>{}</h2><section>{}</section>", title, figures);
}

}  // namespace

std::string html_report(std::span<const Replayed> pairs, const Recipe& recipe) {
    Each<Decision, std::vector<const Replayed*>> by_decision;
    for (const Replayed& pair : pairs) by_decision[pair.result.decision()].push_back(&pair);
    std::string counts;
    for (std::size_t index = 0; index < by_decision.size(); ++index) {
        counts +=
            fmt::format("<div><b>{}</b>{}</div>", by_decision.at(index).size(), names_of<Decision>.at(index));
    }

    std::vector<const Replayed*> pieces = by_decision[Decision::accept];
    std::ranges::copy(by_decision[Decision::reject], std::back_inserter(pieces));
    std::ranges::stable_sort(pieces, {}, [limit = MainLimit(recipe)](const Replayed* pair) {
        return std::abs(limit.value_of(*pair->result.verdict()) - limit.value);
    });

    return fmt::format(
        R"(<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">)"
        "<title>Replay with {0}</title><style>{1}</style><h1>Replay with {0}</h1><p>{2} pairs; recipe hash "
        "{3}</p><section>{4}</section>"
        "<h2>Measurements, with the limits in red</h2><section>{5}</section>{6}{7}{8}</html>\n",
        escaped(recipe.name), style, pairs.size(), recipe.hash, counts, histograms(pairs, recipe),
        !pairs.empty() && pairs.front().is_good.has_value() ? tradeoff(pairs, recipe) : "",
        gallery("The first faults", by_decision[Decision::fault], recipe),
        gallery("Pieces nearest the limit", pieces, recipe));
}

}  // namespace oresight::report
