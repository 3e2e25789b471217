#include "service/report/html_report.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/host.hpp"
#include "service/codec/matrix.hpp"
#include "service/explain/strip_stack.hpp"
#include "service/report/html.hpp"
#include "service/report/plots.hpp"

namespace oresight::report {
namespace {

constexpr std::size_t most_thumbnails = 12;
/// One piece of a replayed pair, or its one stone.
struct Found {
    const Replayed* pair;
    Piece piece;

    [[nodiscard]] bool is_accepted() const { return piece.decision == Decision::accept; }
    [[nodiscard]] bool is_wrong() const { return pair->is_good.value_or(is_accepted()) != is_accepted(); }
};

std::string histograms(std::span<const Replayed> pairs, std::span<const Found> pieces, const Recipe& recipe) {
    Limits shown = recipe.accept;
    if (!recipe.has_classifier()) {
        for (const Feature feature : {Feature::sum, Feature::grade}) shown.on(feature);
    }
    std::string figures;
    for (const Limit& limit : shown.all()) {
        std::vector<Measured> values;
        for (const auto& [pair, piece] : pieces) {
            values.push_back({limit.value_of(piece), pair->is_good == false});
        }
        std::string subject = escaped(limit.subject(recipe.class_names));
        subject.front() = static_cast<char>(std::toupper(subject.front()));
        figures += histogram(subject + " of each piece", values, limit, info_of(limit.feature).is_whole());
    }
    if (recipe.pieces) return figures;
    std::vector<Measured> spans;
    for (const Replayed& pair : pairs) {
        if (const Verdict* verdict = pair.result.verdict()) {
            spans.push_back({static_cast<double>(verdict->span), pair.is_good == false});
        }
    }
    return figures + histogram("Span of each pair", spans, {.most = recipe.span_above}, true);
}

std::string tradeoff(std::span<const Replayed> pairs, const Recipe& recipe) {
    const MainLimit limit(recipe);
    const YieldCurve curve(pairs, recipe);
    const Yield now = curve.at(limit.value);
    return fmt::format(
        "<h2>Recovery and "
        "purity</h2><section><div><b>{}</b>recovery</div><div><b>{}</b>purity</div>{}</section>",
        as_percent(now.recovery), as_percent(now.purity),
        yield_plot("Recovery (solid) and purity (dashed) over " + escaped(limit.key()), curve, limit.value));
}

/// A piece with a little around it, from as many strips as it lies on.
cv::Mat3b close_up(const Found& found, Side side, const Recipe& recipe,
                   const std::function<Picture(std::size_t)>& picture_at) {
    const Picture own = picture_at(found.pair->pair);
    const Piece piece =
        side == Side::back ? seen_from_back(found.piece, recipe, own.view.size.width) : found.piece;
    StripStack stack;
    stack.add_above(own.view, {&piece, 1});
    for (std::size_t pair = found.pair->pair;
         recipe.is_stream() && pair > 0 && stack.pieces().front().top < 0;) {
        if (!stack.add_above(picture_at(--pair).view, {})) break;
    }
    return close_up_of(stack.picture(), stack.pieces().front(), recipe.model->sampling.step);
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
    std::string caption = (found.is_wrong() ? "Wrong: " : "") + pair->result.frame;
    if (recipe.pieces) caption += fmt::format(" at {}, {}", piece.x, piece.y);
    caption += fmt::format(": {}", name_of(piece.decision));
    caption += recipe.has_classifier() ? fmt::format(", {}", pair->result.verdict()->class_of(piece))
                                       : fmt::format(", sum {}, grade {:.4g}", piece.sum(), piece.grade());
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
        figures += found.pair->result.verdict() != nullptr && found.is_wrong() ? R"(<figure class="wrong">)"
                                                                               : "<figure>";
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

std::string piece_galleries(std::span<const Found> nearest_first, const Recipe& recipe) {
    const auto of_those = [&](std::string_view title, const auto& is_wanted) {
        std::vector<Found> shown;
        std::ranges::copy_if(nearest_first, std::back_inserter(shown), is_wanted);
        return gallery(title, shown, recipe);
    };
    return of_those("Wrongly sorted pieces, nearest the limit first", &Found::is_wrong) +
           of_those("Accepted pieces nearest the limit", &Found::is_accepted) +
           of_those("Rejected pieces nearest the limit", std::not_fn(&Found::is_accepted));
}

}  // namespace

std::string html_report(std::span<const Replayed> pairs, const Recipe& recipe,
                        const std::string& recordings) {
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

    const bool is_labelled = !pairs.empty() && pairs.front().is_good.has_value();
    const std::string date = to_iso(wall_now()).substr(0, std::string_view("2027-01-07").size());
    return html_page(
        "Replay with " + recipe.name,
        fmt::format("<p>{} pairs of {}, replayed on {}; recipe hash {}</p><section>{}</section>"
                    "<h2>Measurements, with the limits as lines</h2>{}<section>{}</section>{}{}{}",
                    pairs.size(), escaped(recordings), date, recipe.hash, counts_of(pairs, pieces, recipe),
                    is_labelled ? "<p>Good pieces are solid, and bad ones hatched.</p>" : "",
                    histograms(pairs, pieces, recipe), is_labelled ? tradeoff(pairs, recipe) : "",
                    gallery("The first faults", faults, recipe), piece_galleries(pieces, recipe)));
}

}  // namespace oresight::report
