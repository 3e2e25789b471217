#include "service/report/html_report.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/host.hpp"
#include "service/base/text.hpp"
#include "service/codec/matrix.hpp"
#include "service/explain/strip_stack.hpp"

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
            R"(<rect class="bar" x="{}" y="{:.1f}" width="9" height="{:.1f}"><title>{}</title></rect>)",
            bar * 10, top, plot_height - top, counts.at(bar)));
    }
    for (const auto& limit : limits) {
        if (limit) plot.add_limit(*limit);
    }
    return plot.figure(fmt::format("{}; the tallest bar has {}", name, tallest));
}

/// One piece of a replayed pair, or its one stone.
struct Found {
    const Replayed* pair;
    Piece piece;
};

std::string histograms(std::span<const Replayed> pairs, std::span<const Found> pieces, const Recipe& recipe) {
    Limits shown = recipe.accept;
    for (const Feature feature : {Feature::sum, Feature::grade}) shown.on(feature);
    std::string figures;
    for (const Limit& limit : shown.all()) {
        std::vector<double> values(pieces.size());
        std::ranges::transform(pieces, values.begin(),
                               [&](const Found& found) { return limit.value_of(found.piece); });
        std::string subject = escaped(limit.subject(recipe.class_names));
        subject.front() = static_cast<char>(std::toupper(subject.front()));
        figures += histogram(subject + " of each piece", values, {limit.least, limit.most});
    }
    if (recipe.pieces) return figures;
    std::vector<double> spans;
    for (const Replayed& pair : pairs) {
        if (const Verdict* verdict = pair.result.verdict()) spans.push_back(verdict->span);
    }
    return figures + histogram("Span of each pair", spans, {recipe.span_above});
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
                                escaped(MainLimit(recipe).key()))));
}

/// A piece with a little around it, from as many strips as it lies on.
cv::Mat3b close_up(const Found& found, Side side, const Recipe& recipe,
                   const std::function<Picture(std::size_t)>& picture_at) {
    Piece piece = found.piece;
    if (side == Side::back) {
        piece.left -= recipe.pieces->back_right;
        piece.top -= recipe.pieces->back_down;
    }
    StripStack stack;
    for (std::size_t pair = found.pair->pair;
         stack.add_above(picture_at(pair).view, {&piece, stack.rows() == 0 ? 1U : 0U}); --pair) {
        if (!recipe.is_stream() || pair == 0 || stack.pieces().front().top >= 0) break;
    }
    const cv::Mat3b frame = stack.picture();
    piece = stack.pieces().front();
    if (side == Side::back && recipe.model->mirrors_back) piece.left = frame.cols - piece.left - piece.width;
    const int rim = 2 * recipe.model->sampling.step;
    const cv::Rect box =
        cv::Rect(piece.left - rim, piece.top - rim, piece.width + 2 * rim, piece.height + 2 * rim) &
        cv::Rect({}, frame.size());
    return box.empty() ? frame : frame(box);
}

std::string thumbnail(const Found& found, Side side, const Recipe& recipe) try {
    const auto picture_at = [&](std::size_t pair) {
        return decode(found.pair->recording->frame(pair, side).fetch(allocate_pages),
                      recipe.decoding_for(side), allocate_pages);
    };
    const cv::Mat3b small = found.piece.width > 0
                                ? thumbnail_of(view_of(close_up(found, side, recipe, picture_at)), 200)
                                : thumbnail_of(picture_at(found.pair->pair).view, 200);
    return fmt::format(R"(<img alt="{}" src="{}">)", name_of(side), to_data_url(small));
} catch (const FrameError&) {
    return "";  // the caption names the fault
}

std::string caption_of(const Found& found, const Recipe& recipe) {
    const auto& [pair, piece] = found;
    if (const Fault* fault = pair->result.fault()) {
        return fmt::format("{}: fault, {}", pair->result.frame, fault->message);
    }
    std::string caption = pair->result.frame;
    if (recipe.pieces) caption += fmt::format(" at {}, {}", piece.x, piece.y);
    caption += fmt::format(": {}, sum {}, grade {:.4g}", name_of(piece.decision), piece.sum(), piece.grade());
    for (const Limit& limit : recipe.accept.all()) {
        if (limit.feature == Feature::sum || limit.feature == Feature::grade) continue;
        caption += fmt::format(", {} {:.4g}", limit.subject(recipe.class_names), limit.value_of(piece));
    }
    return caption;
}

std::string gallery(std::string_view title, std::span<const Found> shown, const Recipe& recipe) {
    if (shown.empty()) return "";
    std::string figures;
    for (const Found& found : shown.first(std::min(shown.size(), most_thumbnails))) {
        figures += "<figure>";
        for (const Side side : sides_of(recipe.cameras)) figures += thumbnail(found, side, recipe);
        figures += fmt::format("<figcaption>{}</figcaption></figure>", escaped(caption_of(found, recipe)));
    }
    return fmt::format("<h2>{}</h2><section>{}</section>", title, figures);
}

std::string counts_of(std::span<const Replayed> pairs, std::span<const Found> pieces, const Recipe& recipe) {
    std::string counts;
    for (const Decision decision : all<Decision>) {
        if (decision == Decision::mixed && !recipe.pieces) continue;
        const auto count =
            std::ranges::count(pairs, decision, [](const Replayed& pair) { return pair.result.decision(); });
        counts += fmt::format("<div><b>{}</b>{}</div>", count, name_of(decision));
    }
    if (!recipe.pieces) return counts;
    const auto accepted =
        std::ranges::count(pieces, Decision::accept, [](const Found& found) { return found.piece.decision; });
    return counts + fmt::format("<div><b>{}</b>pieces accepted</div><div><b>{}</b>pieces rejected</div>",
                                accepted, std::ssize(pieces) - accepted);
}

}  // namespace

std::string html_report(std::span<const Replayed> pairs, const Recipe& recipe) {
    std::vector<Found> faults;
    std::vector<Found> pieces;
    for (const Replayed& pair : pairs) {
        if (const Verdict* verdict = pair.result.verdict()) {
            for (const Piece& piece : verdict->judged()) pieces.push_back({&pair, piece});
        } else {
            faults.push_back({&pair});
        }
    }
    std::ranges::stable_sort(pieces, {}, [&recipe, main = MainLimit(recipe)](const Found& found) {
        const auto distance = [](double value, double bound) {
            return std::abs(value - bound) / (bound > 0 ? bound : 1);
        };
        double nearest = distance(main.value_of(found.piece), main.value);
        for (const Limit& limit : recipe.accept.all()) {
            for (const auto& bound : {limit.least, limit.most}) {
                if (bound) nearest = std::min(nearest, distance(limit.value_of(found.piece), *bound));
            }
        }
        return nearest;
    });

    return fmt::format(
        R"(<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">)"
        "<title>Replay with {0}</title><style>{1}</style><h1>Replay with {0}</h1><p>{2} pairs; recipe hash "
        "{3}</p><section>{4}</section>"
        "<h2>Measurements, with the limits in red</h2><section>{5}</section>{6}{7}{8}</html>\n",
        escaped(recipe.name), style, pairs.size(), recipe.hash, counts_of(pairs, pieces, recipe),
        histograms(pairs, pieces, recipe),
        !pairs.empty() && pairs.front().is_good.has_value() ? tradeoff(pairs, recipe) : "",
        gallery("The first faults", faults, recipe), gallery("Pieces nearest the limit", pieces, recipe));
}

}  // namespace oresight::report
