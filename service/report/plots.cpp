#include "service/report/plots.hpp"

#include <cmath>
#include <set>

namespace oresight::report {
namespace {

constexpr int plot_width = 400;
constexpr double plot_height = 150;

/// A chart whose x axis runs from 0 to a little beyond its values.
class Plot {
public:
    /// A limit far below the largest value would lie on the axis' end, so the axis then goes by the square
    /// root.
    Plot(double largest, double lowest_limit)
        : end_(largest > 0 ? 1.02 * largest : 1),
          power_(lowest_limit > 0 && lowest_limit < end_ / 20 ? 0.5 : 1) {}

    [[nodiscard]] double x(double value) const { return std::pow(value / end_, power_) * plot_width; }
    [[nodiscard]] double value_at(double x) const { return std::pow(x / plot_width, 1 / power_) * end_; }
    static double y(double share) { return plot_height * (1 - share); }

    void add(const std::string& shape) { shapes_ += shape; }
    void add_level(double share, const std::string& label) {
        add(fmt::format(
            R"(<path class="grid" d="M0 {0:.1f}H{1}"/><text x="-4" y="{0:.1f}" dy="4" text-anchor="end">{2}</text>)",
            y(share), plot_width, label));
    }
    void add_limit(double value) {
        add(fmt::format(
            R"(<path class="limit" d="M{0:.1f} -4V{1}"/><text x="{0:.1f}" y="-8" text-anchor="{2}">{3:.6g}</text>)",
            x(value), plot_height, x(value) > 0.9 * plot_width ? "end" : "middle", value));
    }

    [[nodiscard]] std::string figure(const std::string& caption) const {
        return fmt::format(
            R"(<figure><svg viewBox="-52 -24 464 196" role="img" aria-label="{0}">{1}<path class="axis" d="M0 {2}H{3}"/>{4}</svg>)"
            "<figcaption>{0}{5}</figcaption></figure>",
            caption, shapes_, plot_height, plot_width, scale(),
            power_ < 1 ? "; small values are spread out" : "");
    }

private:
    [[nodiscard]] std::string scale() const {
        constexpr double least_gap = 62;
        std::string ticks;
        double next_x = 0;
        const auto add_tick = [&](double value) {
            if (x(value) < next_x || x(value) > plot_width - 15) return;
            ticks += fmt::format(
                R"(<path class="axis" d="M{0:.1f} {1}v4"/><text x="{0:.1f}" y="167" text-anchor="middle">{2:.9g}</text>)",
                x(value), plot_height, value);
            next_x = x(value) + least_gap;
        };
        const double least_step = value_at(least_gap);
        double step = std::pow(10, std::floor(std::log10(least_step)));
        step *= least_step > 5 * step ? 10 : least_step > 2 * step ? 5 : 2;
        for (int count = 0; count * step < end_; ++count) add_tick(count * step);
        return ticks;
    }

    double end_;
    double power_;
    std::string shapes_;
};

struct Bar {
    std::size_t all = 0;
    std::size_t bad = 0;
};

/// Each bar holds its left edge, and not its right.
std::vector<double> edges_of(const Plot& plot, const Limit& limit, bool is_whole) {
    constexpr int bar_width = 10;
    std::set<double> edges;
    for (int x = 0; x <= plot_width; x += bar_width) {
        edges.insert(is_whole ? std::ceil(plot.value_at(x)) : plot.value_at(x));
    }
    if (limit.least) edges.insert(*limit.least);
    if (limit.most) edges.insert(std::nextafter(*limit.most, HUGE_VAL));
    return {edges.begin(), edges.end()};
}

}  // namespace

std::string histogram(const std::string& caption, std::span<const Measured> pieces, const Limit& limit,
                      bool is_whole) {
    double largest = std::max(limit.least.value_or(0), limit.most.value_or(0));
    for (const Measured& piece : pieces) largest = std::max(largest, piece.value);
    Plot plot(largest, limit.least.value_or(limit.most.value_or(0)));
    const std::vector<double> edges = edges_of(plot, limit, is_whole);
    std::vector<Bar> bars(edges.size() - 1);
    for (const auto& [value, is_bad] : pieces) {
        Bar& bar = bars.begin()[std::ranges::upper_bound(edges, value) - edges.begin() - 1];
        ++bar.all;
        bar.bad += is_bad ? 1 : 0;
    }
    const std::size_t half = std::max<std::size_t>((std::ranges::max(bars, {}, &Bar::all).all + 1) / 2, 1);
    for (const std::size_t level : {0UL, 1UL, 2UL}) {
        plot.add_level(static_cast<double>(level) / 2, std::to_string(level * half));
    }
    plot.add(
        R"svg(<pattern id="hatch" width="4" height="4" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">)svg"
        R"(<path d="M1 0V4"/></pattern>)");
    for (std::size_t place = 0; place < bars.size(); ++place) {
        const double left = plot.x(edges[place]);
        const double width = std::max(std::min<double>(plot.x(edges[place + 1]), plot_width) - left - 1, 1.0);
        double top = plot_height;
        for (const auto& [kind, count] :
             {std::pair("bar", bars[place].all - bars[place].bad), {"bad", bars[place].bad}}) {
            if (count == 0) continue;
            const double height =
                std::max(plot_height * static_cast<double>(count) / static_cast<double>(2 * half), 2.0);
            top -= height;
            plot.add(fmt::format(
                R"(<rect class="{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"><title>{}</title></rect>)",
                kind, left, top, width, height, count));
        }
    }
    for (const auto& bound : {limit.least, limit.most}) {
        if (bound) plot.add_limit(*bound);
    }
    return plot.figure(caption);
}

std::string yield_plot(const std::string& caption, const YieldCurve& curve, double limit) {
    Plot plot(std::max(curve.largest_value(), limit), limit);
    for (const int percent : {0, 25, 50, 75, 100}) {
        plot.add_level(percent / 100.0, fmt::format("{}%", percent));
    }
    // Level across each column, so that no height is drawn which no limit gives.
    std::string recovery;
    std::string purity;
    for (int x = 0; x < plot_width; ++x) {
        const Yield yield = curve.at(plot.value_at(x + 0.5));
        const auto step = [x](double share) {
            return fmt::format("{0},{2:.1f} {1},{2:.1f} ", x, x + 1, Plot::y(share));
        };
        recovery += step(yield.recovery);
        if (yield.purity) purity += step(*yield.purity);
    }
    plot.add(
        fmt::format(R"(<polyline points="{}"/><polyline class="purity" points="{}"/>)", recovery, purity));
    plot.add_limit(limit);
    return plot.figure(caption);
}

}  // namespace oresight::report
