#include "service/sources/name_guess.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "service/base/files.hpp"
#include "service/base/text.hpp"

namespace oresight {
namespace {

using Paths = std::vector<std::string_view>;
using Cameras = Each<Side, Paths>;

constexpr std::string_view digits = "0123456789";
constexpr auto none = std::string_view::npos;

/// Of a date that starts `text`, with its year first or last. Otherwise 0.
std::size_t date_length(std::string_view text) {
    std::string form(text.substr(0, 11));
    for (char& letter : form) {
        letter = digits.find(letter) != none ? '9' : letter == '_' || letter == '.' ? '-' : letter;
    }
    const auto is = [&](std::string_view date, std::size_t year) {
        return form.starts_with(date) && form[date.size()] != '9' && text.substr(year, 2) == "20";
    };
    if (is("9999-99-99", 0) || is("99-99-9999", 6)) return 10;
    return is("99999999", 0) && text.substr(4, 2) >= "01" && text.substr(4, 2) <= "12" && text[2] >= '2' ? 8
                                                                                                         : 0;
}

/// A name with '\1' for each number and '\2' for each date, and those apart.
struct Shape {
    explicit Shape(std::string_view name) {
        while (!name.empty()) {
            const std::size_t number = std::min(name.find_first_not_of(digits), name.size());
            const std::size_t date = number > 0 ? date_length(name) : 0;
            const std::size_t length = std::max(number, date);
            const bool is_special = std::string_view("*{}\\'").find(name[0]) != none ||
                                    std::iscntrl(static_cast<unsigned char>(name[0])) != 0;
            form += date > 0 ? '\2' : number > 0 ? '\1' : is_special ? '?' : name[0];
            if (length > 0) fields.push_back(name.substr(0, length));
            name.remove_prefix(std::max<std::size_t>(length, 1));
        }
    }

    std::string form;
    std::vector<std::string_view> fields;
};

std::string_view stem_of(std::string_view path) {
    return path.substr(0, path.rfind('.'));
}

/// The ways to part the pictures between two cameras: by their words, or by a number with two values.
std::vector<Cameras> splits_of(const Paths& paths, bool& are_named) {
    Cameras named;
    std::map<std::string, Paths> by_form;
    for (const std::string_view path : paths) {
        const std::string lower = lower_case(path);
        for (const Side side : both_sides) {
            if (lower.find(name_of(side)) != none) named[side].push_back(path);
        }
        by_form[Shape(stem_of(path)).form].push_back(path);
    }
    are_named = !named[Side::front].empty() && !named[Side::back].empty();
    if (are_named) return {named};
    // One folder is no pair of cameras, whatever its numbers are.
    if (named != Cameras{}) return {};

    std::vector<Paths> groups;
    groups.reserve(by_form.size());
    for (auto& [form, group] : by_form) groups.push_back(std::move(group));
    std::ranges::stable_sort(groups, std::greater(), &Paths::size);
    std::vector<Cameras> splits;
    if (groups.size() > 1) {
        splits.push_back({{std::min(groups[0], groups[1]), std::max(groups[0], groups[1])}});
    }
    for (std::size_t field = 0; field < Shape(stem_of(groups[0][0])).fields.size(); ++field) {
        std::map<std::string_view, Paths> by_value;
        for (const std::string_view path : groups[0]) {
            by_value[Shape(stem_of(path)).fields[field]].push_back(path);
        }
        if (by_value.size() == 2 && date_length(by_value.begin()->first) == 0) {
            splits.push_back({{by_value.begin()->second, by_value.rbegin()->second}});
        }
    }
    return splits;
}

/// For names at one level. The id is the number that has `id_from_end` others after it.
std::string generalised(const Paths& names, std::optional<std::size_t> id_from_end, bool keeps_constants) {
    const std::vector<Shape> shapes(names.begin(), names.end());
    const Shape& first = shapes.front();
    if (std::ranges::any_of(shapes, [&](const Shape& shape) { return shape.form != first.form; })) {
        return !id_from_end ? "*" : *id_from_end == 0 ? "*{id}" : "{id}*";
    }
    std::string text;
    std::size_t field = 0;
    for (const char letter : first.form) {
        if (letter != '\1' && letter != '\2') {
            text += letter;
            continue;
        }
        const bool is_constant = std::ranges::all_of(
            shapes, [&](const Shape& shape) { return shape.fields[field] == first.fields[field]; });
        const bool ends_word = !text.empty() && std::isalpha(static_cast<unsigned char>(text.back())) != 0;
        if (letter == '\2') {
            text += "{date}";
        } else if (first.fields.size() - 1 - field == id_from_end) {
            text += "{id}";
        } else {
            text += is_constant && (keeps_constants || ends_word) ? first.fields[field] : "*";
        }
        ++field;
    }
    return text;
}

/// Pictures at another depth than the first are left out.
NamePattern pattern_of(const Paths& paths, std::size_t id_from_end, bool keeps_constants) {
    const auto depth = std::ranges::count(paths.front(), '/');
    Paths rests;
    std::set<std::string> extensions;
    for (const std::string_view path : paths) {
        if (std::ranges::count(path, '/') != depth) continue;
        rests.push_back(stem_of(path));
        extensions.insert(lower_case(path.substr(rests.back().size())));
    }
    std::string text;
    for (int level = 0; level < depth; ++level) {
        Paths folders;
        for (std::string_view& rest : rests) {
            folders.push_back(rest.substr(0, rest.find('/')));
            rest.remove_prefix(folders.back().size() + 1);
        }
        text += generalised(folders, std::nullopt, true) + '/';
    }
    return NamePattern(text + generalised(rests, id_from_end, keeps_constants) +
                       (extensions.size() == 1 ? *extensions.begin() : ".*"));
}

std::size_t pairs_under(const FileNames& names, const Paths& paths, int cameras) {
    std::map<std::string, Each<Side, int>> files;
    for (const std::string_view path : paths) {
        int takers = 0;
        for (const Side side : sides_of(cameras)) {
            if (const auto trigger = names.cameras[side].value().match(path)) {
                if (++takers > 1) return 0;
                ++files[trigger->id][side];
            }
        }
    }
    const Each<Side, int> one_each{{1, cameras - 1}};
    return static_cast<std::size_t>(
        std::ranges::count_if(files, [&](const auto& entry) { return entry.second == one_each; }));
}

}  // namespace

std::optional<NameGuess> guess_names(std::span<const std::string> paths, int cameras) {
    constexpr std::size_t most_numbers = 7;
    if (paths.empty()) return std::nullopt;
    Paths sorted(paths.begin(), paths.end());
    std::ranges::sort(sorted);
    bool are_named = true;
    std::optional<NameGuess> best;
    for (const Cameras& split : cameras > 1 ? splits_of(sorted, are_named) : std::vector{Cameras{{sorted}}}) {
        std::set<std::string> tried;
        for (std::size_t attempt = 0; attempt < 2 * most_numbers; ++attempt) {
            NameGuess guess{.may_be_swapped = !are_named};
            try {
                // A number that looks fixed in a few names may be the hour, so it is kept only where needed.
                for (const Side side : sides_of(cameras)) {
                    guess.names.cameras[side] = pattern_of(split[side], attempt / 2, attempt % 2 == 1);
                }
                guess.names.require_fit(cameras);
            } catch (const Error&) {
                continue;
            }
            if (!tried.insert(guess.names.to_yaml()).second) continue;
            guess.pairs = pairs_under(guess.names, sorted, cameras);
            if (guess.pairs > (best ? best->pairs : 0)) best = guess;
        }
    }
    return best;
}

NamePattern pattern_like(std::string_view path) {
    constexpr std::size_t longest = 255;
    std::string form = Shape(stem_of(path)).form;
    std::ranges::replace_if(
        form, [](char letter) { return letter == '\1' || letter == '\2'; }, '*');
    form += path.substr(stem_of(path).size());
    return NamePattern(form.size() <= longest ? form : "*" + Path(path).extension().string());
}

}  // namespace oresight
