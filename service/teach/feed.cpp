#include "service/teach/feed.hpp"

#include <fmt/ranges.h>

#include <map>
#include <set>

#include "kernels/cpu/swatches.hpp"
#include "service/base/parallel.hpp"
#include "service/base/text.hpp"
#include "service/sources/frame_files.hpp"
#include "service/teach/depth_fit.hpp"
#include "service/teach/mosaic_survey.hpp"

namespace oresight::teach {
namespace {

/// Of the first pair that can be read.
std::optional<Each<Side, Size>> sizes_in(const Recording& recording, const Decoding& decoding) {
    for (const std::size_t pair : recording.spread(8)) {
        try {
            Each<Side, Size> sizes;
            for (const Side side : sides_of(recording.cameras())) {
                sizes[side] = decode(recording.frame(pair, side).fetch(allocate_pages),
                                     decoding.for_side(side), allocate_pages)
                                  .view.size;
            }
            return sizes;
        } catch (const FrameError&) {
            continue;  // it is reported with the other faults
        }
    }
    return std::nullopt;
}

void add_swatches(Rows<Swatch>& rows, const ImageView& frame, int step) {
    const Size grid = swatch_grid(frame.size, step);
    if (grid.pixels() == 0) throw FrameError(FaultCode::wrong_size, "it is only {}", to_string(frame.size));
    std::vector<Swatch> swatches(grid.pixels());
    cpu::take_swatches(frame, step, 0, swatches);
    rows.append({std::move(swatches), grid}, 0, grid.height);
}

ReadSheet read_sheet(const Sheet& sheet, int step) {
    ReadSheet read{&sheet};
    for (std::size_t pair = sheet.pairs.first; pair < sheet.pairs.end; ++pair) {
        const Pictures pictures = sheet.bucket->pictures(pair);
        const Size size = pictures[Side::front].view.size;
        if (pair > sheet.pairs.first && size.width != read.frame.width) {
            throw FrameError(FaultCode::wrong_size, "the strips after it differ in width");
        }
        read.frame = {size.width, read.frame.height + size.height};
        for (const Side side : sheet.bucket->sides()) {
            add_swatches(read.swatches[side], pictures[side].view, step);
        }
    }
    if (sheet.labels && sheet.labels->size.value_or(read.frame) != read.frame) {
        throw Error(
            "the labels of {} were drawn on a picture of {}, and the frame is {}; are they of another "
            "recording?",
            sheet.name(), to_string(*sheet.labels->size), to_string(read.frame));
    }
    return read;
}

/// By their frames' ids. LabelMe saves them beside the pictures unless it is told otherwise.
std::map<std::string, Path> label_files_in(const Path& recording) {
    std::map<std::string, Path> files;
    for (const char* name : {"labels", "front"}) {
        const auto folder = find_folder(recording, name);
        if (!folder || !files.empty()) continue;
        for (const Path& file : std::filesystem::directory_iterator(*folder)) {
            const bool is_hidden = file.filename().native().starts_with('.');
            if (!is_hidden && lower_case(file.extension().native()) == ".json") files[file.stem()] = file;
        }
    }
    return files;
}

/// Where the labelling page's file is expected.
Path saved_labels_in(const Path& recording) {
    return recording / "labels.json";
}

std::map<std::string, Labels> labels_in(const Bucket& bucket) {
    const Path saved = saved_labels_in(bucket.folder());
    std::map<std::string, Labels> labels =
        exists(saved) ? read_saved_labels(saved) : std::map<std::string, Labels>();
    std::set<std::string_view> ids;
    for (std::size_t pair = 0; pair < bucket.recording().size(); ++pair) {
        ids.insert(bucket.recording().id(pair));
    }
    for (const auto& [id, own] : labels) {
        if (!ids.contains(id)) {
            throw Error("{} labels frame {}, which is not there; is it of another recording?", saved.string(),
                        id);
        }
    }
    // What was drawn on a frame is more exact than what was marked.
    for (const auto& [id, file] : label_files_in(bucket.folder())) {
        if (!ids.contains(id)) {
            throw Error("{} labels no frame; a label file has its frame's id, as in {}.json", file.string(),
                        bucket.recording().id(0));
        }
        labels[id] = read_labels(file);
    }
    if (labels.empty()) {
        throw Error(
            "{} has no LabelMe files, such as labels/FRAME.json, and no labels.json; --unlabelled writes a "
            "page that saves one",
            bucket.folder().string());
    }
    return labels;
}

}  // namespace

Feed::Feed(const Lesson& lesson, const Listener& listener) : lesson_(lesson), listener_(listener) {
    if (is_labelled()) {
        add_labelled(open(lesson.labelled));
        settle_classes();
    } else if (is_unlabelled()) {
        add_bucket(open(lesson.unlabelled), 0);
    } else {
        classes_ = std::make_shared<std::vector<std::string>>(std::vector<std::string>{"bad", "good"});
        accepted_.set(1);
        add_bucket(open(lesson.accept), 1);
        add_bucket(open(lesson.reject), 0);
    }
    for (const Bucket& bucket : buckets_) with_pieces_.push_back(&bucket);
    if (!lesson.empty.empty()) add_bucket(open(lesson.empty), std::nullopt);
}

const Bucket& Feed::open(const Path& folder) {
    Recording recording(folder, std::nullopt, lesson_.files, NamesFrom::options);
    recording.log_advice();
    if (buckets_.empty()) settle_decoding(recording);
    if (recording.cameras() != blank_.cameras) {
        throw Error("{} has {} frames, and {} has {}", folder.string(),
                    blank_.cameras > 1 ? "no back" : "back", buckets_.front().folder().string(),
                    blank_.cameras > 1 ? "them" : "none");
    }
    return buckets_.emplace_back(folder, std::move(recording), blank_.decoding, lesson_.prefilter,
                                 listener_.note_pair_read);
}

void Feed::settle_decoding(const Recording& recording) {
    const std::string advice = advice_on_black_frames(recording, lesson_.decoding, "--bit-depth ");
    if (!advice.empty()) throw Error("{}", advice);
    blank_.model = std::make_shared<Model>(Model{.prefilter = lesson_.prefilter});
    blank_.cameras = recording.cameras();
    blank_.files = lesson_.files;
    blank_.decoding = with_bayer_patterns(lesson_.decoding, recording, notes_);
    const auto sizes = sizes_in(recording, blank_.decoding);
    frame_size_ = sizes ? (*sizes)[Side::front] : Size{1, 1};
    if (!sizes || blank_.cameras == 1 || (*sizes)[Side::back] == frame_size_) return;
    blank_.frame_size = frame_size_;
    blank_.decoding.rescaling = {(*sizes)[Side::back], frame_size_};
    notes_.push_back(fmt::format("the back frames are {}, and are brought to the front's {}",
                                 to_string((*sizes)[Side::back]), to_string(frame_size_)));
}

void Feed::add_bucket(const Bucket& bucket, std::optional<int> class_number) {
    const std::size_t pairs = bucket.recording().size();
    const auto stacked =
        static_cast<std::size_t>(is_stream() ? divide_up(rows_of_a_sheet, frame_size_.height) : 1);
    std::vector<Sheet>& sheets = sheets_.emplace_back();
    for (std::size_t first = 0; first < pairs; first += stacked) {
        sheets.push_back({&bucket,
                          {first, std::min(first + stacked, pairs)},
                          class_number,
                          std::nullopt,
                          sheets.size(),
                          divide_up(pairs, stacked)});
    }
}

void Feed::add_labelled(const Bucket& bucket) {
    const Recording& recording = bucket.recording();
    std::map<std::string, Labels> frames = labels_in(bucket);
    std::vector<Sheet>& sheets = sheets_.emplace_back();
    const std::size_t places = frames.size();
    std::size_t labelled = 0;
    for (std::size_t pair = 0; pair < recording.size(); ++pair) {
        const auto own = frames.extract(std::string(recording.id(pair)));
        if (!own) continue;
        const std::size_t end = std::min(pair + own.mapped().strips, recording.size());
        if (own.mapped().strips > 1 && !is_stream()) {
            throw Error("the labels are of a stream's strips; add --stream");
        }
        sheets.push_back(
            {&bucket, {pair, end}, std::nullopt, std::move(own.mapped()), sheets.size(), places});
        labelled += end - pair;
    }
    if (labelled < recording.size()) {
        notes_.push_back(fmt::format("{} of the {} frames have no label file, and are not used",
                                     recording.size() - labelled, recording.size()));
    }
    if (exists(saved_labels_in(bucket.folder()))) {
        notes_.emplace_back(
            "labels.json has only the pieces that its page showed, so the figures leave out any that were "
            "never found");
    }
}

void Feed::settle_classes() {
    std::map<std::string, std::string> by_lower_case;
    std::map<std::string, int> counts;
    for (const Sheet& sheet : sheets_.front()) {
        for (const Polygon& polygon : sheet.labels->polygons) {
            if (polygon.is_unmarked()) continue;
            const std::string& earlier =
                by_lower_case.try_emplace(lower_case(polygon.label), polygon.label).first->second;
            if (earlier != polygon.label) {
                throw Error("{} has the label '{}', and an earlier one is '{}'; spell them alike",
                            sheet.name(), polygon.label, earlier);
            }
            ++counts[polygon.label];
        }
    }
    std::vector<std::string> names;
    std::vector<std::string> tallies;
    for (const auto& [name, count] : counts) {
        names.push_back(name);
        tallies.push_back(fmt::format("{} {}", count, name));
    }
    if (names.size() < 2 || names.size() > most_classes) {
        throw Error("the labels must have 2 to {} classes, good and bad ones, and have {}", most_classes,
                    names.size());
    }
    notes_.push_back(fmt::format("the labels show {}", fmt::join(tallies, ", ")));
    for (const std::string& name : lesson_.accepted_classes) {
        const auto known = std::ranges::find(names, trimmed(name));
        if (known == names.end()) {
            throw Error("--accept-class: no piece is labelled '{}'; the classes are {}", name,
                        fmt::join(names, ", "));
        }
        accepted_.set(static_cast<std::size_t>(known - names.begin()));
    }
    if (accepted_.count() == names.size()) {
        throw Error("--accept-class names every class, so nothing would be rejected");
    }
    classes_ = std::make_shared<std::vector<std::string>>(std::move(names));
}

int Feed::class_of(const Polygon& polygon) const {
    if (polygon.is_unmarked()) return -1;
    return static_cast<int>(std::ranges::find(*classes_, polygon.label) - classes_->begin());
}

std::vector<const Sheet*> Feed::spread(std::size_t most) const {
    std::vector<const Sheet*> chosen;
    for (const std::vector<Sheet>& sheets : sheets_) {
        const std::size_t count = std::min(most, sheets.size());
        for (std::size_t place = 0; place < count; ++place) {
            chosen.push_back(&sheets[place * sheets.size() / count]);
        }
    }
    return chosen;
}

std::vector<std::string> Feed::visit(std::span<const Sheet* const> sheets, int step,
                                     const std::function<void(std::size_t, ReadSheet)>& work) const {
    std::vector<std::string> faults(sheets.size());
    for_each_in_parallel(
        sheets.size(),
        [&](std::size_t, std::size_t place) {
            try {
                work(place, read_sheet(*sheets[place], step));
            } catch (const FrameError& error) {
                faults[place] = sheets[place]->bucket->describe(sheets[place]->pairs.first, error);
            }
            listener_.note_pair_read();
        },
        Bucket::most_threads);
    for (const Bucket& bucket : buckets_) {
        std::vector<std::string> own;
        for (std::size_t place = 0; place < sheets.size(); ++place) {
            if (sheets[place]->bucket == &bucket) own.push_back(faults[place]);
        }
        Bucket::require_some_sound(own);
    }
    std::erase(faults, "");
    return faults;
}

}  // namespace oresight::teach
