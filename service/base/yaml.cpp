#include "service/base/yaml.hpp"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "service/base/text.hpp"

namespace oresight {
namespace {

/// For mistakes that an editor does not show.
std::string_view hint_for(std::string_view text, int line_number) {
    if (text.find("\n\t") != std::string_view::npos) return "; indent with spaces, not tabs";
    std::string_view line = text;
    for (; line_number > 0; --line_number) line.remove_prefix(line.find('\n') + 1);
    line = line.substr(0, line.find('\n'));
    const auto has = [line](std::string_view part) { return line.find(part) != std::string_view::npos; };
    if ((has("{id}") || has("*")) && !has("'")) return "; a pattern of names needs single quotes";
    return text.find("\u00a0") != std::string_view::npos ? "; the file has a no-break space" : "";
}

/// Sees a file's shape before any of it is built, and throws where that is past a limit.
class ShapeCheck final : public YAML::EventHandler {
public:
    // At a stray comma, yaml-cpp would find empty documents for ever.
    void OnDocumentStart(const YAML::Mark& mark) override {
        require(std::exchange(document_start_, mark.pos) != mark.pos, mark,
                "a stray character starts the line");
    }
    void OnDocumentEnd() override {}
    void OnNull(const YAML::Mark& mark, YAML::anchor_t /*anchor*/) override { count(mark); }
    void OnAlias(const YAML::Mark& mark, YAML::anchor_t /*anchor*/) override { count(mark); }
    void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                  const std::string& value) override {
        require(value.size() <= 4096, mark, "a value is longer than 4096 bytes");
        count(mark);
    }
    void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                         YAML::EmitterStyle::value /*style*/) override {
        descend(mark);
    }
    void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                    YAML::EmitterStyle::value /*style*/) override {
        descend(mark);
    }
    void OnSequenceEnd() override { --depth_; }
    void OnMapEnd() override { --depth_; }

private:
    static void require(bool holds, const YAML::Mark& mark, const char* otherwise) {
        if (!holds) throw YAML::Exception(mark, otherwise);
    }
    void count(const YAML::Mark& mark) {
        require(++values_ <= 20'000, mark, "it has more than 20000 values");
    }
    void descend(const YAML::Mark& mark) {
        require(++depth_ <= 16, mark, "it is nested more than 16 deep");
        count(mark);
    }

    int document_start_ = -1;
    int values_ = 0;
    int depth_ = 0;
};

void check_shape(const std::string& text) {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    for (ShapeCheck check; parser.HandleNextDocument(check);) continue;
}

std::optional<double> finite_number(std::string_view text) {
    if (text.starts_with('+')) text.remove_prefix(1);
    const auto number = parse_number<double>(text);
    return number && std::isfinite(*number) ? number : std::nullopt;
}

}  // namespace

YamlValue::YamlValue(const YAML::Node& node, Path file, int line, std::string key)
    : node_(std::make_shared<YAML::Node>(node)), file_(std::move(file)), line_(line), key_(std::move(key)) {}

YamlValue YamlValue::load(const Path& file) {
    std::string text = read_file(file, megabyte);
    // yaml-cpp would let a comment run on past a lone CR.
    if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
    try {
        check_shape(text);
        auto documents = YAML::LoadAll(text);
        std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
        if (documents.empty()) throw Error("{}: the file is empty", file.string());
        if (documents.size() > 1) throw YAML::Exception(documents[1].Mark(), "a second document starts here");
        return {documents[0], file, documents[0].Mark().line + 1, ""};
    } catch (const YAML::Exception& error) {
        throw Error("{}:{}: not valid YAML: {}{}", file.string(), error.mark.line + 1, error.msg,
                    hint_for(text, error.mark.line));
    }
}

void YamlValue::refuse(std::string_view cause) const {
    throw Error("{}:{}: {}{}{}", file_.string(), line_, key_, key_.empty() ? "" : ": ", cause);
}

std::vector<std::pair<std::string, YamlValue>> YamlValue::entries() const {
    if (!node_->IsMap()) refuse("expected 'key: value' entries, with a space after each colon");
    std::vector<std::pair<std::string, YamlValue>> found;
    for (const auto& entry : *node_) {
        const std::string name = entry.first.Scalar();
        const YamlValue value(entry.second, file_, entry.first.Mark().line + 1,
                              key_.empty() ? name : key_ + "." + name);
        const auto earlier = std::ranges::find(found, name, [](const auto& seen) { return seen.first; });
        if (earlier != found.end()) {
            value.refuse(fmt::format("already set on line {}", earlier->second.line_));
        }
        if (found.size() == 100) value.refuse("too many keys");
        found.emplace_back(name, value);
    }
    return found;
}

void YamlValue::read_keys(const std::vector<Key>& keys) const {
    const auto found = entries();
    std::vector<std::string_view> known(keys.size());
    std::ranges::transform(keys, known.begin(), &Key::name);
    for (const auto& [name, value] : found) {
        if (std::ranges::find(known, name) != known.end()) continue;
        if (parse_number<unsigned>(name)) {
            value.refuse("unknown key; a comma ends a value here, so write 0.4 for 0,4");
        }
        value.refuse(fmt::format("unknown key; the keys here are {}", fmt::join(known, ", ")));
    }
    for (const Key& key : keys) {
        const auto entry = std::ranges::find(found, key.name, [](const auto& seen) { return seen.first; });
        if (entry != found.end()) {
            key.read(entry->second);
        } else if (key.is_required) {
            refuse(fmt::format("the key '{}' is missing", key.name));
        }
    }
}

std::vector<YamlValue> YamlValue::items() const {
    if (!node_->IsSequence()) return {*this};
    std::vector<YamlValue> found;
    for (const auto& item : *node_) found.push_back({item, file_, item.Mark().line + 1, key_});
    return found;
}

std::string YamlValue::text() const {
    if (node_->IsMap() || node_->IsSequence()) refuse("expected a single value");
    if (node_->IsNull() || node_->Scalar().empty()) refuse("the value is missing");
    return node_->Scalar();
}

bool YamlValue::boolean() const {
    bool value = false;
    if (!YAML::convert<bool>::decode(*node_, value)) {
        refuse(fmt::format("'{}' is neither true nor false", text()));
    }
    return value;
}

double YamlValue::non_negative() const {
    const auto number = finite_number(text());
    if (!number || *number < 0) refuse(fmt::format("'{}' is not a number from 0 up, such as 0.15", text()));
    return std::abs(*number);  // -0 is 0
}

double YamlValue::number(double least, double most) const {
    const auto number = finite_number(text());
    if (!number || *number < least || *number > most) {
        refuse(fmt::format("'{}' is not a number from {} to {}", text(), least, most));
    }
    return *number;
}

// yaml-cpp would read 015 as octal.
std::int64_t YamlValue::whole_number(std::int64_t least, std::int64_t most) const {
    const auto number = finite_number(text());
    if (!number || std::trunc(*number) != *number || *number < static_cast<double>(least) ||
        *number > static_cast<double>(most)) {
        refuse(fmt::format("'{}' is not a whole number from {} to {}", text(), least, most));
    }
    return static_cast<std::int64_t>(*number);
}

std::size_t YamlValue::index_among(std::span<const std::string_view> choices) const {
    const auto chosen = std::ranges::find(choices, lower_case(text()));
    if (chosen == choices.end()) {
        refuse(fmt::format("'{}' is not one of {}", text(), fmt::join(choices, ", ")));
    }
    return static_cast<std::size_t>(chosen - choices.begin());
}

std::string yaml_scalar(const std::string& text) {
    return YAML::Dump(YAML::Node(text));
}

}  // namespace oresight
