//===- Lifetimes.cpp - The buffers that an order needs --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Chains are linked in three rounds, by what is at stake. First come the steps
// that update an operand, since each failure costs a copy. Then the returned
// values claim their homes, for the same reason. Last come the overwrites that
// only save memory, wherever they leave those claims intact.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Lifetimes.h"

using namespace mlir;
using namespace mlir::hlogpu;

using Need = Overwrite::Need;
using Source = StepGraph::Source;

Lifetimes::Lifetimes(const StepGraph &graph, ArrayRef<StepId> order)
    : graph(graph), storages(graph.getStorages()),
      positions(getPositions(order)), links(storages.size()),
      settled(graph.getHomes().size()) {
  for (auto [id, storage] : llvm::enumerate(storages)) {
    links[id].otherEnd = id;
    links[id].home = storage.home;
  }
  computeEnds();
  linkUpdates();
  settleHomes();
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
  if (links[head].home == kNoId)
    links[head].home = links[target].home;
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

bool Lifetimes::settleHome(HomeId id) {
  const StepGraph::Home &home = graph.getHomes()[id];
  StorageId head = links[home.final].otherEnd;
  HomeId present = links[head].home;
  if (!storages[home.final].owned ||
      (present != kNoId && settled[present] &&
       graph.getHomes()[present].final == home.final))
    return false;

  // Find the longest end of the chain that can move into the home. A step that
  // only prefers to work in place can start one, at the price of its own copy.
  StorageId tenant =
      home.initial == kNoId ? kNoId : links[home.initial].otherEnd;
  StorageId start = kNoId;
  for (StorageId storage = home.final; storage != kNoId;) {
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
    cutBefore(start, home.final);
    copiedBytes += home.bytes;
  }
  links[start].home = id;
  if (tenant != kNoId && getStart(start) <= ends[tenant])
    link(tenant, start);
  return true;
}

void Lifetimes::settleHomes() {
  ArrayRef<StepGraph::Home> homes = graph.getHomes();
  for (auto [id, home] : llvm::enumerate(homes))
    settled[id] =
        home.final != kNoId && links[home.final].otherEnd == home.initial;
  auto isOpen = [&](HomeId id) {
    return id != kNoId && homes[id].final != kNoId && !settled[id];
  };
  // A value that leaves the home where its chain began makes room there.
  for (HomeId first : llvm::seq<HomeId>(homes.size())) {
    for (HomeId id = first; isOpen(id);) {
      HomeId vacated = links[links[homes[id].final].otherEnd].home;
      settled[id] = settleHome(id);
      id = settled[id] ? vacated : kNoId;
    }
  }
  for (HomeId id : llvm::seq<HomeId>(homes.size())) {
    if (!isOpen(id))
      continue;
    homesToCopyInto.push_back(id);
    copiedBytes += homes[id].bytes;
  }
}

bool Lifetimes::tryToLink(StorageId source, StorageId target) {
  if (!canOverwrite(source, target))
    return false;
  StorageId head = links[source].otherEnd, tail = links[target].otherEnd;
  HomeId from = links[head].home, to = links[target].home;
  if (from != kNoId && to != kNoId && from != to)
    return false;

  // What a home starts with must be gone before its returned value moves in.
  if (from == kNoId && to != kNoId) {
    StorageId initial = graph.getHomes()[to].initial;
    if (initial != kNoId && ends[links[initial].otherEnd] >= getStart(head))
      return false;
  }
  StorageId heir = kNoId;
  if (from != kNoId && to == kNoId) {
    StorageId final = graph.getHomes()[from].final;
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
  auto linkToSource = [&](StorageId target, bool inHome) {
    return llvm::any_of(storages[target].sources, [&](const Source &source) {
      StorageId head = links[source.storage].otherEnd;
      return (links[head].home != kNoId) == inHome &&
             tryToLink(source.storage, target);
    });
  };
  for (StepId step : order)
    for (StorageId target : graph.getSteps()[step].writes)
      if (!linkToSource(target, /*inHome=*/true))
        linkToSource(target, /*inHome=*/false);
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
                      links[head].home,
                      {storages[head].bytes, getStart(head), ends[tail]}});
  }
}

//===----------------------------------------------------------------------===//
// Sizes
//===----------------------------------------------------------------------===//

SmallVector<int64_t, 0> Lifetimes::getPressure() const {
  SmallVector<Tenure, 0> tenures;
  tenures.reserve(chains.size() + homesToCopyInto.size() + 1);
  for (const Chain &chain : chains)
    tenures.push_back(chain.tenure);
  unsigned exit = getExitTime();
  for (HomeId home : homesToCopyInto)
    tenures.push_back({graph.getHomes()[home].bytes, exit, exit});
  int64_t homeBytes = 0;
  for (const StepGraph::Home &home : graph.getHomes())
    homeBytes += home.bytes;
  tenures.push_back({-homeBytes, 0, exit});
  return getLoad(tenures, exit + 1);
}

Lifetimes::Layout Lifetimes::layOut(unsigned attempts) const {
  // A home is idle between its initial and its final chain.
  SmallVector<Tenure, 0> idle, requests;
  for (const StepGraph::Home &home : graph.getHomes())
    idle.push_back({home.bytes, 1, getExitTime() - 1});
  for (const Chain &chain : chains) {
    if (chain.home == kNoId)
      requests.push_back(chain.tenure);
    else if (chain.tenure.first == 0)
      idle[chain.home].first = chain.tenure.last + 1;
    else
      idle[chain.home].last = chain.tenure.first - 1;
  }
  SmallVector<Tenure, 0> vacancies;
  SmallVector<HomeId, 0> vacantHomes;
  for (auto [home, tenure] : llvm::enumerate(idle)) {
    if (tenure.bytes == 0 || tenure.first > tenure.last)
      continue;
    vacancies.push_back(tenure);
    vacantHomes.push_back(home);
  }

  ArenaPacking packing = packArena(requests, vacancies, attempts);
  Layout layout;
  layout.arenaBytes = packing.arenaBytes;
  const Spot *spot = packing.spots.begin();
  for (const Chain &chain : chains) {
    if (chain.home != kNoId) {
      layout.places.emplace_back(chain.home, 0);
      continue;
    }
    layout.places.emplace_back(
        spot->vacancy ? vacantHomes[*spot->vacancy] : kNoId, spot->offset);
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
