#include "service/sources/camera/aravis/features.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "service/base/text.hpp"

namespace oresight::aravis {
namespace {

constexpr std::string_view execute = "execute";

void write_integer(ArvGcInteger* node, const std::string& value) {
    const gint64 least = call(arv_gc_integer_get_min, node);
    const gint64 most = call(arv_gc_integer_get_max, node);
    const gint64 step = std::max<gint64>(call(arv_gc_integer_get_inc, node), 1);
    // Vendors' manuals give masks and addresses in hexadecimal.
    const auto number =
        value.starts_with("0x") ? parse_number<gint64>(value.substr(2), 16) : parse_number<gint64>(value);
    if (!number || *number < least || *number > most ||
        (static_cast<guint64>(*number) - static_cast<guint64>(least)) % static_cast<guint64>(step) != 0) {
        throw Error("the camera allows whole numbers from {} to {}{}", least, most,
                    step > 1 ? fmt::format(", in steps of {}", step) : "");
    }
    call(arv_gc_integer_set_value, node, *number);
}

void write_float(ArvGcFloat* node, const std::string& value) {
    const double least = call(arv_gc_float_get_min, node);
    const double most = call(arv_gc_float_get_max, node);
    const auto number = parse_number<double>(value);
    if (!(number >= least && number <= most)) {
        throw Error("the camera allows numbers from {:.10g} to {:.10g}", least, most);
    }
    call(arv_gc_float_set_value, node, number.value());
}

void write_boolean(ArvGcBoolean* node, const std::string& value) {
    const std::string word = lower_case(value);
    const bool is_on = word == "true" || word == "on" || word == "1";
    if (!is_on && word != "false" && word != "off" && word != "0") {
        throw Error("the camera allows true or false");
    }
    call(arv_gc_boolean_set_value, node, is_on ? TRUE : FALSE);
}

/// A camera's file may hold categories in a circle.
std::set<std::string> feature_names(ArvDevice* device) {
    std::set<std::string> seen;
    std::set<std::string> names;
    for (std::vector<std::string> waiting{"Root"}; !waiting.empty();) {
        const std::string name = std::move(waiting.back());
        waiting.pop_back();
        ArvGcNode* node = arv_device_get_feature(device, name.c_str());
        if (node == nullptr || !seen.insert(name).second) continue;
        if (ARV_IS_GC_CATEGORY(node) == FALSE) {
            names.insert(name);
            continue;
        }
        for (const GSList* item = arv_gc_category_get_features(ARV_GC_CATEGORY(node)); item != nullptr;
             item = item->next) {
            waiting.emplace_back(static_cast<const char*>(item->data));
        }
    }
    return names;
}

}  // namespace

bool Features::has(const char* name) const {
    return arv_device_is_feature_available(device_, name, nullptr) == TRUE;
}

// Older cameras call ExposureTime and its like by such a name.
ArvGcNode* Features::node_for(const std::string& name) const {
    ArvGcNode* node = arv_device_get_feature(device_, name.c_str());
    return node != nullptr ? node : arv_device_get_feature(device_, (name + "Abs").c_str());
}

void Features::set(const CameraSettings::Feature& feature) const try {
    ArvGcNode* node = node_for(feature.name);
    if (ARV_IS_GC_FEATURE_NODE(node) == FALSE) throw Error("{}", advice_on_unknown(feature.name));
    auto* own = ARV_GC_FEATURE_NODE(node);
    if (arv_gc_feature_node_get_actual_access_mode(own) == ARV_GC_ACCESS_MODE_RO) {
        throw Error("it can only be read");
    }
    if (call(arv_gc_feature_node_is_available, own) == FALSE ||
        call(arv_gc_feature_node_is_locked, own) == TRUE) {
        throw Error(
            "the camera does not allow it now; set first what it depends on, such as its selector or its "
            "Auto");
    }
    write(node, feature.value);
} catch (const Error& error) {
    throw Error("'{}: {}' cannot be set: {}", feature.name, feature.value, error.what());
}

void Features::try_to_set(const CameraSettings::Feature& feature) const {
    arv_device_set_features_from_string(device_, fmt::format("{}={}", feature.name, feature.value).c_str(),
                                        nullptr);
}

// An enumeration is also an integer, so it goes first.
void Features::write(ArvGcNode* node, const std::string& value) const {
    if (ARV_IS_GC_ENUMERATION(node) == TRUE) {
        const auto allowed = choices(arv_gc_feature_node_get_name(ARV_GC_FEATURE_NODE(node)));
        const auto chosen = std::ranges::find(allowed, lower_case(value), lower_case);
        if (chosen == allowed.end()) throw Error("the camera allows {}", fmt::join(allowed, ", "));
        call(arv_gc_enumeration_set_string_value, ARV_GC_ENUMERATION(node), chosen->c_str());
    } else if (ARV_IS_GC_COMMAND(node) == TRUE) {
        if (value != execute) throw Error("it is a command, which takes the value '{}'", execute);
        call(arv_gc_command_execute, ARV_GC_COMMAND(node));
    } else if (ARV_IS_GC_BOOLEAN(node) == TRUE) {
        write_boolean(ARV_GC_BOOLEAN(node), value);
    } else if (ARV_IS_GC_FLOAT(node) == TRUE) {
        write_float(ARV_GC_FLOAT(node), value);
    } else if (ARV_IS_GC_INTEGER(node) == TRUE) {
        write_integer(ARV_GC_INTEGER(node), value);
    } else if (ARV_IS_GC_STRING(node) == TRUE) {
        call(arv_gc_string_set_value, ARV_GC_STRING(node), value.c_str());
    } else {
        throw Error("it takes no value");
    }
}

std::string Features::advice_on_unknown(const std::string& name) const {
    const std::set<std::string> all = feature_names(device_);
    std::vector<std::string> alike;
    std::ranges::copy_if(all, std::back_inserter(alike),
                         [stem = lower_case(name.substr(0, 4))](const std::string& one) {
                             return lower_case(one).find(stem) != std::string::npos;
                         });
    constexpr std::size_t most_listed = 40;
    const std::vector listed = alike.empty() ? std::vector(all.begin(), all.end()) : alike;
    return fmt::format("the camera has no such feature, but it has {}{}",
                       fmt::join(std::span(listed).first(std::min(listed.size(), most_listed)), ", "),
                       listed.size() > most_listed ? " and more, which 'arv-tool-0.8 features' lists" : "");
}

std::string Features::text_of(const char* name) const {
    if (!has(name)) return "";
    return text(call(arv_gc_feature_node_get_value_as_string, ARV_GC_FEATURE_NODE(node_for(name))));
}

std::int64_t Features::integer(const char* name) const {
    return call(arv_device_get_integer_feature_value, device_, name);
}

std::vector<std::string> Features::choices(const char* name) const {
    guint count = 0;
    const std::unique_ptr<const char*, FreeWith<g_free>> names(
        call(arv_device_dup_available_enumeration_feature_values_as_strings, device_, name, &count));
    return {names.get(), names.get() + count};
}

}  // namespace oresight::aravis
