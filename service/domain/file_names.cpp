#include "service/domain/file_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "service/base/error.hpp"
#include "service/base/text.hpp"
#include "service/base/yaml.hpp"

namespace oresight {
namespace {

constexpr char number_step = '\1';
constexpr char text_step = '\2';
constexpr std::string_view wildcards = "\1\2*?";
constexpr std::string_view digits = "0123456789";
constexpr auto none = std::string_view::npos;

bool is_digit_at(std::string_view text, std::size_t place) {
    return place < text.size() && text[place] >= '0' && text[place] <= '9';
}

/// Fits a path to a pattern's steps. Each wildcard takes as much as it can, within one name.
class Matcher {
public:
    Matcher(std::string_view steps, std::string_view path)
        : steps_(steps), path_(path), dead_ends_(steps.size() * (path.size() + 1)) {}

    bool fits(std::size_t step = 0, std::size_t place = 0) {
        for (; step < steps_.size() && wildcards.find(steps_[step]) == none; ++step, ++place) {
            if (place == path_.size() || std::tolower(static_cast<unsigned char>(path_[place])) !=
                                             static_cast<unsigned char>(steps_[step])) {
                return false;
            }
        }
        if (step == steps_.size()) return place == path_.size();
        auto is_dead_end = dead_ends_[step * (path_.size() + 1) + place];
        if (is_dead_end) return false;
        is_dead_end = true;

        const char kind = steps_[step];
        const std::string_view rest = path_.substr(place, path_.find('/', place) - place);
        if (kind == '?') return !rest.empty() && fits(step + 1, place + bytes_of_first_letter(rest));
        const bool precedes_number = step + 1 < steps_.size() && steps_[step + 1] == number_step;
        const std::size_t most =
            kind == number_step ? std::min(rest.find_first_not_of(digits), rest.size()) : rest.size();
        const std::size_t least = kind == '*' ? 0 : 1;
        for (std::size_t length = most + 1; length-- > least;) {
            const bool cuts_number = length > 0 && is_digit_at(rest, length - 1) && is_digit_at(rest, length);
            if ((precedes_number && cuts_number) || !fits(step + 1, place + length)) continue;
            if (kind == number_step) number = rest.substr(0, length);
            if (kind == text_step) texts.insert(texts.begin(), rest.substr(0, length));
            return true;
        }
        return false;
    }

    std::string_view number;
    std::vector<std::string_view> texts;

private:
    static std::size_t bytes_of_first_letter(std::string_view text) {
        const auto continues = [](unsigned char byte) { return (byte & 0xc0U) == 0x80U; };
        return static_cast<std::size_t>(std::find_if_not(text.begin() + 1, text.end(), continues) -
                                        text.begin());
    }

    std::string_view steps_;
    std::string_view path_;
    std::vector<bool> dead_ends_;
};

std::string steps_of(std::string_view name) {
    std::string steps = lower_case(name);
    for (const auto& [word, step] : {std::pair<std::string_view, char>{"{id}", number_step},
                                     {"{date}", text_step},
                                     {"{name}", text_step}}) {
        for (std::size_t place = 0; (place = steps.find(word)) != none;) {
            steps.replace(place, word.size(), 1, step);
        }
    }
    if (steps.find_first_of("{}") != none) throw Error("only {{id}}, {{date}} and {{name}} may be in braces");
    if (steps.find("**") != none) throw Error("write one '*/' for each level of folders, not '**'");
    if (name.empty() || name.starts_with('.')) {
        throw Error("a pattern starts inside the recording or the watched folder, and has no hidden names");
    }
    return steps;
}

bool is_extension(std::string_view text) {
    const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0; };
    return text == "*" || (std::ranges::all_of(text, is_plain) && text.find_first_not_of(digits) != none);
}

}  // namespace

NamePattern::NamePattern(std::string_view text) : text_(text) {
    if (text.size() > 255 || printable(text) != text) {
        throw Error("a pattern has at most 255 bytes and no control characters; put it in single quotes");
    }
    std::ranges::replace(text_, '\\', '/');
    if (text_.starts_with("./")) text_.erase(0, 2);
    std::string_view rest = text_;
    for (std::size_t slash = 0; (slash = rest.find('/')) != none; rest.remove_prefix(slash + 1)) {
        std::string folder = steps_of(rest.substr(0, slash));
        // Counters start again in a new folder, so its name must be part of the id.
        std::ranges::replace(folder, '*', text_step);
        steps_ += folder + '/';
        if (steps_.find_first_of(wildcards) == none) fixed_folders_.emplace_back(rest.substr(0, slash));
    }
    if (const std::size_t dot = rest.rfind('.'); dot != none && is_extension(rest.substr(dot + 1))) {
        if (!rest.ends_with('*')) extension_ = lower_case(rest.substr(dot));
        rest = rest.substr(0, dot);
    }
    steps_ += steps_of(rest);
    if (std::ranges::count(steps_, number_step) > 1) throw Error("a pattern has {{id}} only once");
}

std::string NamePattern::id_parts() const {
    return std::string(static_cast<std::size_t>(std::ranges::count(steps_, text_step)), 't') +
           (steps_.find(number_step) == none ? "" : "n");
}

std::optional<Trigger> NamePattern::match(std::string_view path) const {
    const std::size_t dot = path.find_last_of("./");
    if (dot == none || path[dot] != '.' || (has_extension() && lower_case(path.substr(dot)) != extension_)) {
        return std::nullopt;
    }
    std::string_view stem = path.substr(0, dot);
    // `record` and `after: move` add "~2" to a name that is taken.
    std::string_view round;
    const std::size_t tilde = stem.find_last_not_of(digits);
    if (tilde != none && tilde > 0 && stem[tilde] == '~' && stem[tilde - 1] != '/' &&
        steps_.find('~') == none) {
        round = stem.substr(tilde);
        stem = stem.substr(0, tilde);
    }
    Matcher matcher(steps_, stem);
    if (!matcher.fits()) return std::nullopt;

    std::string_view number = matcher.number;
    while (number.size() > 1 && number.starts_with('0')) number.remove_prefix(1);
    if (!number.empty()) matcher.texts.push_back(number);
    Trigger trigger{fmt::format("{}{}", fmt::join(matcher.texts, "_"), round)};
    if (round.empty()) trigger.number = parse_number<std::uint64_t>(number.empty() ? trigger.id : number);
    return trigger;
}

bool NamePattern::leads_through(std::string_view folder) const {
    std::size_t end = 0;
    for (auto levels = std::ranges::count(folder, '/') + 1; levels > 0; --levels) {
        end = steps_.find('/', end + 1);
        if (end == none) return false;
    }
    return Matcher(std::string_view(steps_).substr(0, end), folder).fits();
}

void FileNames::require_fit(int camera_count) const {
    const auto& front = cameras[Side::front];
    const auto& back = cameras[Side::back];
    if (!front && !back) return;
    if (back && camera_count == 1) throw Error("a recipe with 'cameras: 1' has no back camera");
    if (!front || (!back && camera_count == 2)) throw Error("each camera needs its pattern, front and back");
    for (const auto& pattern : cameras) {
        if (pattern && pattern->id_parts().empty()) {
            throw Error("'{}' needs {{id}} where the trigger's number is", pattern->text());
        }
    }
    if (!back) return;
    if (lower_case(front->text()) == lower_case(back->text())) {
        throw Error("the two patterns are the same, so they cannot tell the cameras apart");
    }
    if (front->id_parts() != back->id_parts()) {
        throw Error(
            "the two patterns cannot pair: each {{id}}, {{date}}, {{name}} and folder's '*' must be in both");
    }
}

std::string FileNames::to_yaml() const {
    // Single quotes keep braces and stars from YAML, and from a shell.
    const auto quoted = [](const NamePattern& pattern) {
        return pattern.text().find('\'') == none ? "'" + pattern.text() + "'" : yaml_scalar(pattern.text());
    };
    std::vector<std::string> entries;
    for (const Side side : both_sides) {
        if (const auto& pattern = cameras[side]) {
            entries.push_back(fmt::format("{}: {}", name_of(side), quoted(*pattern)));
        }
    }
    std::vector<std::string> list(ignored.size());
    std::ranges::transform(ignored, list.begin(), quoted);
    if (!list.empty()) entries.push_back(fmt::format("ignore: [{}]", fmt::join(list, ", ")));
    return fmt::format("{{{}}}", fmt::join(entries, ", "));
}

}  // namespace oresight
