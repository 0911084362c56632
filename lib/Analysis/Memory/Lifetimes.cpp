//===- Lifetimes.cpp - The buffers that an order needs --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Chains are linked in three rounds, by what is at stake. First come the steps
// that update an operand, since each failure costs a copy. Then the returned
// values claim their outputs, for the same reason. Last come the overwrites
// that only save memory, wherever they leave those claims intact.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Memory/Lifetimes.h"

using namespace mlir;
using namespace mlir::hlogpu;

using Need = Overwrite::Need;
using Source = StepGraph::Source;

Lifetimes::Lifetimes(const StepGraph &graph, ArrayRef<StepId> order)
    : graph(graph), storages(graph.getStorages()),
      positions(getPositions(order)), links(storages.size()),
      settled(graph.getOutputs().size()) {
  for (auto [id, storage] : llvm::enumerate(storages)) {
    links[id].otherEnd = id;
    links[id].output = storage.output;
  }
  computeEnds();
  linkUpdates();
  settleOutputs();
  linkTheRest(order);
  collectChains();
}

unsigned Lifetimes::getStart(StorageId storage) const {
  StepId writer = storages[storage].writer;
  return writer == kNoId ? 0 : getTime(writer);
}

void Lifetimes::computeEnds() {
  ends.reserve(storages.size());
  for (auto [id, storage] : llvm::enumerate(storages)) {
    unsigned end = storage.returned ? getExitTime() : getStart(id);
    for (StepId reader : storage.readers)
      end = std::max(end, getTime(reader));
    ends.push_back(end);
  }
}

//===----------------------------------------------------------------------===//
// Links
//===----------------------------------------------------------------------===//

bool Lifetimes::isUsable(const Source &source, StorageId target) const {
  if (!source.usable)
    return false;
  unsigned now = getStart(target);
  StepId done = graph.getSteps()[storages[target].writer].done;
  if (done == kNoId)
    return ends[source.storage] == now;
  // A collective holds its operand until it is done, which is no obstacle to
  // the collective itself.
  return ends[source.storage] == getTime(done) &&
         llvm::all_of(storages[source.storage].readers, [&](StepId reader) {
           return reader == done || getTime(reader) <= now;
         });
}

const Source *Lifetimes::findSource(StorageId source, StorageId target) const {
  for (const Source &candidate : storages[target].sources)
    if (candidate.storage == source)
      return &candidate;
  return nullptr;
}

bool Lifetimes::canOverwrite(StorageId source, StorageId target) const {
  if (links[source].next != kNoId || links[target].previous != kNoId)
    return false;
  const Source *candidate = findSource(source, target);
  // A step with a required overwrite has no choice of operand.
  return candidate && isUsable(*candidate, target) &&
         (storages[target].sources.front().need != Need::Required ||
          candidate->need == Need::Required);
}

void Lifetimes::link(StorageId source, StorageId target) {
  StorageId head = links[source].otherEnd, tail = links[target].otherEnd;
  links[source].next = target;
  links[target].previous = source;
  links[head].otherEnd = tail;
  links[tail].otherEnd = head;
  if (links[head].output == kNoId)
    links[head].output = links[target].output;
}

void Lifetimes::cutBefore(StorageId storage, StorageId tail) {
  StorageId head = links[tail].otherEnd, previous = links[storage].previous;
  links[previous].next = links[storage].previous = kNoId;
  links[head].otherEnd = previous;
  links[previous].otherEnd = head;
  links[storage].otherEnd = tail;
  links[tail].otherEnd = storage;
}

void Lifetimes::linkUpdates() {
  for (Need need : {Need::Required, Need::Preferred}) {
    for (auto [id, storage] : llvm::enumerate(storages)) {
      for (const Source &source : storage.sources) {
        if (source.need != need)
          continue;
        if (canOverwrite(source.storage, id)) {
          link(source.storage, id);
          continue;
        }
        copiedBytes += storage.bytes;
        Operation *writer = graph.getSteps()[storage.writer].op;
        if (need == Need::Required)
          operandsToCopy.push_back(&writer->getOpOperand(source.operand));
      }
    }
  }
}

bool Lifetimes::settleOutput(OutputId id) {
  const StepGraph::OutputBuffer &output = graph.getOutputs()[id];
  StorageId head = links[output.final].otherEnd;
  OutputId present = links[head].output;
  if (!storages[output.final].owned ||
      (present != kNoId && settled[present] &&
       graph.getOutputs()[present].final == output.final))
    return false;

  // Find the longest end of the chain that can move into the output. A step
  // that only prefers to work in place can start one, at the price of its own
  // copy.
  StorageId tenant =
      output.initial == kNoId ? kNoId : links[output.initial].otherEnd;
  StorageId start = kNoId;
  for (StorageId storage = output.final; storage != kNoId;) {
    StorageId previous = links[storage].previous;
    if (tenant != kNoId && getStart(storage) <= ends[tenant] &&
        !canOverwrite(tenant, storage))
      break;
    if (previous == kNoId
            ? storages[storage].writer != kNoId
            : findSource(previous, storage)->need != Need::Required)
      start = storage;
    storage = previous;
  }
  if (start == kNoId)
    return false;

  if (start != head) {
    cutBefore(start, output.final);
    copiedBytes += output.bytes;
  }
  links[start].output = id;
  if (tenant != kNoId && getStart(start) <= ends[tenant])
    link(tenant, start);
  return true;
}

void Lifetimes::settleOutputs() {
  ArrayRef<StepGraph::OutputBuffer> outputs = graph.getOutputs();
  for (auto [id, output] : llvm::enumerate(outputs))
    settled[id] =
        output.final != kNoId && links[output.final].otherEnd == output.initial;
  auto isOpen = [&](OutputId id) {
    return id != kNoId && outputs[id].final != kNoId && !settled[id];
  };
  // A value that leaves the output where its chain began makes room there.
  for (OutputId first : llvm::seq<OutputId>(outputs.size())) {
    for (OutputId id = first; isOpen(id);) {
      OutputId vacated = links[links[outputs[id].final].otherEnd].output;
      settled[id] = settleOutput(id);
      id = settled[id] ? vacated : kNoId;
    }
  }
  for (OutputId id : llvm::seq<OutputId>(outputs.size())) {
    if (!isOpen(id))
      continue;
    outputsToCopyInto.push_back(id);
    copiedBytes += outputs[id].bytes;
  }
}

bool Lifetimes::tryToLink(StorageId source, StorageId target) {
  if (!canOverwrite(source, target))
    return false;
  StorageId head = links[source].otherEnd, tail = links[target].otherEnd;
  OutputId from = links[head].output, to = links[target].output;
  if (from != kNoId && to != kNoId && from != to)
    return false;

  // What an output buffer starts with must be gone before its returned value
  // moves in.
  if (from == kNoId && to != kNoId) {
    StorageId initial = graph.getOutputs()[to].initial;
    if (initial != kNoId && ends[links[initial].otherEnd] >= getStart(head))
      return false;
  }
  StorageId heir = kNoId;
  if (from != kNoId && to == kNoId) {
    StorageId final = graph.getOutputs()[from].final;
    if (settled[from])
      heir = links[final].otherEnd;
    else if (final != kNoId && storages[tail].returned)
      return false;
  }
  bool meetsHeir = heir != kNoId && ends[tail] >= getStart(heir);
  if (meetsHeir && !canOverwrite(tail, heir))
    return false;

  link(source, target);
  if (meetsHeir)
    link(tail, heir);
  return true;
}

void Lifetimes::linkTheRest(ArrayRef<StepId> order) {
  auto linkToSource = [&](StorageId target, bool inOutput) {
    return llvm::any_of(storages[target].sources, [&](const Source &source) {
      StorageId head = links[source.storage].otherEnd;
      return (links[head].output != kNoId) == inOutput &&
             tryToLink(source.storage, target);
    });
  };
  for (StepId step : order)
    for (StorageId target : graph.getSteps()[step].writes)
      if (!linkToSource(target, /*inOutput=*/true))
        linkToSource(target, /*inOutput=*/false);
}

void Lifetimes::collectChains() {
  chainOf.assign(storages.size(), kNoId);
  for (StorageId head : llvm::seq<StorageId>(storages.size())) {
    if (!storages[head].owned || links[head].previous != kNoId)
      continue;
    for (StorageId member = head; member != kNoId; member = links[member].next)
      chainOf[member] = chains.size();
    StorageId tail = links[head].otherEnd;
    chains.push_back({head,
                      tail,
                      links[head].output,
                      {storages[head].bytes, getStart(head), ends[tail]}});
  }
}

//===----------------------------------------------------------------------===//
// Sizes
//===----------------------------------------------------------------------===//

SmallVector<int64_t, 0> Lifetimes::getPressure() const {
  SmallVector<LiveRange, 0> liveRanges;
  liveRanges.reserve(chains.size() + outputsToCopyInto.size() + 1);
  for (const Chain &chain : chains)
    liveRanges.push_back(chain.liveRange);
  unsigned exit = getExitTime();
  for (OutputId output : outputsToCopyInto)
    liveRanges.push_back({graph.getOutputs()[output].bytes, exit, exit});
  int64_t outputBytes = 0;
  for (const StepGraph::OutputBuffer &output : graph.getOutputs())
    outputBytes += output.bytes;
  liveRanges.push_back({-outputBytes, 0, exit});
  return getLoad(liveRanges, exit + 1);
}

Lifetimes::Layout Lifetimes::layOut(unsigned attempts) const {
  // An output buffer is idle between its initial and its final chain.
  SmallVector<LiveRange, 0> idle, requests;
  for (const StepGraph::OutputBuffer &output : graph.getOutputs())
    idle.push_back({output.bytes, 1, getExitTime() - 1});
  for (const Chain &chain : chains) {
    if (chain.output == kNoId)
      requests.push_back(chain.liveRange);
    else if (chain.liveRange.first == 0)
      idle[chain.output].first = chain.liveRange.last + 1;
    else
      idle[chain.output].last = chain.liveRange.first - 1;
  }
  SmallVector<LiveRange, 0> freeIntervals;
  SmallVector<OutputId, 0> freeOutputs;
  for (auto [output, liveRange] : llvm::enumerate(idle)) {
    if (liveRange.bytes == 0 || liveRange.first > liveRange.last)
      continue;
    freeIntervals.push_back(liveRange);
    freeOutputs.push_back(output);
  }

  ArenaPacking packing = packArena(requests, freeIntervals, attempts);
  Layout layout;
  layout.arenaBytes = packing.arenaBytes;
  const Spot *spot = packing.spots.begin();
  for (const Chain &chain : chains) {
    if (chain.output != kNoId) {
      layout.places.emplace_back(chain.output, 0);
      continue;
    }
    layout.places.emplace_back(
        spot->freeInterval ? freeOutputs[*spot->freeInterval] : kNoId,
        spot->offset);
    ++spot;
  }
  return layout;
}

unsigned Lifetimes::getFullEffort() const {
  constexpr size_t kPlacements = 16384;
  return std::clamp<size_t>(kPlacements / (chains.size() + 1), 3, 32);
}

StepGraph hlogpu::buildGraphWithScratch(Block &block, int64_t tokenBytes) {
  StepGraph graph(block, Boundary::of(block), tokenBytes);
  for (auto [id, step] : llvm::enumerate(graph.getSteps())) {
    if (step.scratch == kNoId)
      continue;
    int64_t bytes = 0;
    for (Region &region : step.op->getRegions())
      bytes = std::max(bytes, estimateArenaBytes(region.front()));
    graph.setScratchBytes(id, bytes);
  }
  return graph;
}

int64_t hlogpu::estimateArenaBytes(Block &block) {
  StepGraph graph = buildGraphWithScratch(block);
  Lifetimes lifetimes(graph, graph.getBlockOrder());
  return lifetimes.layOut(lifetimes.getFullEffort()).arenaBytes;
}
