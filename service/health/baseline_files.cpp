#include "service/health/baseline_files.hpp"

#include "service/base/log.hpp"
#include "service/base/yaml.hpp"
#include "service/recipe/recipe_writer.hpp"

namespace oresight::health {
namespace {

using Outlines = OutlineWatch::Learned;

std::array<double*, 6> numbers_of(OutlineWatch::Link& link) {
    auto& [front, back] = static_cast<std::array<OutlineWatch::Spread, 2>&>(link.spreads);
    return {&front.mean,    &front.variance,  &back.mean,
            &back.variance, &link.difference, &link.mirrored_difference};
}

std::string to_yaml(Outlines outlines) {
    std::string yaml = fmt::format(
        "# In what the two cameras' outlines agree.\nsamples: {}\nvotes: {:.4g}\nagainst: {:.4g}\n",
        outlines.samples, outlines.votes.all, outlines.votes.against);
    for (const Trait trait : all<Trait>) {
        yaml += fmt::format("{}: [", name_of(trait));
        for (const double* number : numbers_of(outlines.links[trait])) {
            yaml += fmt::format("{:.4g}, ", *number);
        }
        yaml.replace(yaml.size() - 2, 2, "]\n");
    }
    return yaml;
}

Outlines read_outlines(const Path& file) {
    using Value = const YamlValue&;
    Outlines outlines;
    std::vector<YamlValue::Key> keys{
        {"samples", [&](Value v) { outlines.samples = v.integer<std::uint64_t>(0, 1ULL << 52U); }},
        {"votes", [&](Value v) { outlines.votes.all = v.non_negative(); }},
        {"against", [&](Value v) { outlines.votes.against = v.non_negative(); }}};
    for (const Trait trait : all<Trait>) {
        const auto read = [numbers = numbers_of(outlines.links[trait])](Value v) {
            const std::vector<YamlValue> items = v.items();
            if (items.size() != numbers.size()) v.refuse("expected six numbers");
            for (std::size_t index = 0; index < items.size(); ++index) {
                *numbers.at(index) = items[index].non_negative();
            }
        };
        keys.push_back({name_of(trait), read, YamlValue::required});
    }
    YamlValue::load(file).read_keys(keys);
    return outlines;
}

}  // namespace

void BaselineFiles::load(const SharedRecipe& recipe) {
    const bool is_same_recipe =
        recipe_ && recipe->model == recipe_->model && recipe->baseline == recipe_->baseline;
    if (recipe_ && !is_same_recipe) save();

    Learned learned;
    const auto read = [this](const Path& path, auto& into, auto reader) {
        try {
            if (exists(path)) into = reader(path);
        } catch (const std::exception& error) {
            log::warning("lane {}: the baseline is learned anew: {}", lane_, error.what());
        }
        using oresight::to_yaml, health::to_yaml;
        return File{path, to_yaml(into)};
    };
    // Limits are left out of the name, so that tuning one does not make a dim lamp the new normal.
    const std::string name = hash_of({.model = recipe->model});
    const File baseline = read(folder_ / (name + ".yaml"), learned.baseline, read_baseline);
    const File outlines = read(folder_ / (name + "-outlines.yaml"), learned.outlines, read_outlines);

    recipe_ = recipe;
    if (is_same_recipe && baseline.content == baseline_.content && outlines.content == outlines_.content) {
        return;
    }
    baseline_ = baseline;
    outlines_ = outlines;
    samples_saved_ = learned.outlines.samples;
    monitor_.start_over(recipe, learned);
}

// The outlines change with every stone, so they are written ever more rarely.
void BaselineFiles::save_now_and_then(Clock::time_point now) {
    const bool is_due = now >= next_save_ || monitor_.learned().outlines.samples > 2 * samples_saved_;
    if (is_due) next_save_ = now + std::chrono::minutes(1);
    save(is_due);
}

void BaselineFiles::save(bool with_outlines) try {
    if (!recipe_) return;
    const Learned learned = monitor_.learned();
    baseline_.write(oresight::to_yaml(learned.baseline));
    if (!with_outlines) return;
    outlines_.write(to_yaml(learned.outlines));
    samples_saved_ = learned.outlines.samples;
} catch (const std::exception&) {
    return;  // the journal's alarm already names a full disk
}

void BaselineFiles::File::write(std::string text) {
    if (text == content) return;
    create_directories(path.parent_path());
    write_file(path, text);
    content = std::move(text);
}

}  // namespace oresight::health
