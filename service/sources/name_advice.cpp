#include "service/sources/name_advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "service/base/text.hpp"
#include "service/sources/name_guess.hpp"

namespace oresight {
namespace {

std::string setting_for(NameGuess guess, const FrameLayout& layout, NamesFrom source) {
    std::string text;
    if (source == NamesFrom::recipe) {
        guess.names.ignored = layout.names().ignored;
        text = fmt::format("\"files: {}\" in the recipe", guess.names.to_yaml());
    } else {
        for (const Side side : both_sides) {
            if (const auto& pattern = guess.names.cameras[side]) {
                text +=
                    fmt::format("{}--{}-files '{}'", text.empty() ? "" : " ", name_of(side), pattern->text());
            }
        }
    }
    return text + (guess.may_be_swapped ? " (or with front and back swapped)" : "");
}

bool takes(const FileNames& names, std::string_view path) {
    return std::ranges::any_of(names.cameras,
                               [&](const auto& pattern) { return pattern && pattern->match(path); });
}

}  // namespace

std::string advice_on_strays(const FrameLayout& layout, std::span<const std::string> strays,
                             std::span<const std::string> frames, NamesFrom source) {
    const auto [first, last] = std::ranges::minmax(strays, naturally_before);
    std::string text = first == last ? fmt::format("the picture {} is ignored", first)
                                     : fmt::format("pictures such as {} and {} are ignored", first, last);
    if (layout.cameras() > 1 && layout.fits(Side::front, first) && layout.fits(Side::back, first)) {
        return text + ", since they fit both cameras' patterns";
    }
    // Their partners may be among the frames.
    std::vector<std::string> paths(strays.begin(), strays.end());
    paths.insert(paths.end(), frames.begin(), frames.end());
    auto guess = guess_names(paths, layout.cameras());
    if (!frames.empty() && !(guess && takes(guess->names, last))) {
        guess = guess_names(strays, layout.cameras());
    }
    // For `teach`, the folders alone said that there is one camera.
    if (source == NamesFrom::options && frames.empty() && !guess) guess = guess_names(strays, 1);

    if (guess) {
        text += fmt::format("; {} would take them", setting_for(*guess, layout, source));
    } else {
        text += fmt::format(
            "; {} says which files are each camera's, as in 'cam1_{{id}}.bmp'",
            source == NamesFrom::recipe ? "the recipe's 'files'" : "--front-files with --back-files");
    }
    if (source == NamesFrom::recipe && !frames.empty()) {
        text += fmt::format("; if they are no frames, add \"ignore: ['{}']\" under 'files'",
                            pattern_like(first).text());
    }
    return text;
}

std::string advice_on_pairing(const FrameLayout& layout, std::span<const WatchedFile> files,
                              NamesFrom source) {
    std::vector<std::string> paths;
    std::map<std::string, Each<Side, std::string>> by_id;
    for (const WatchedFile& file : files) {
        by_id[layout.trigger_of(file).id][file.side] = paths.emplace_back(layout.path_of(file));
    }
    Each<Side, std::vector<std::string>> lone;
    for (const auto& [id, pair] : by_id) {
        for (const Side side : both_sides) {
            if (pair[other(side)].empty()) lone[side].push_back(pair[side]);
        }
    }
    const std::size_t may_pair = std::min(lone[Side::front].size(), lone[Side::back].size());
    if (may_pair == 0) return {};
    const std::size_t pairs = by_id.size() - lone[Side::front].size() - lone[Side::back].size();
    const auto guess = guess_names(paths, 2);
    if (!guess || 2 * guess->pairs < 2 * pairs + may_pair) return {};

    const auto id_of = [&](Side side, const std::string& path) {
        const auto trigger = guess->names.cameras[side].value().match(path);
        return trigger ? std::optional(trigger->id) : std::nullopt;
    };
    for (const std::string& front : lone[Side::front]) {
        const auto id = id_of(Side::front, front);
        if (!id) continue;
        const auto back = std::ranges::find(lone[Side::back], id,
                                            [&](const auto& path) { return id_of(Side::back, path); });
        if (back == lone[Side::back].end()) continue;
        return fmt::format("names such as {} and {} do not pair; {} would pair them", front, *back,
                           setting_for(*guess, layout, source));
    }
    return {};
}

}  // namespace oresight
