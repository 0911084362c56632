//===- AccessChecker.cpp - Checks a launch's accesses ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AccessChecker.h"

#include <algorithm>

using namespace mlir::hlogpu::runtime;
using namespace mlir::hlogpu::runtime::host;
using ptx::Space;

static unsigned getGranuleShift(const Program &program) {
  uint32_t sizes = 16;
  for (const AccessSite &site : program.sites)
    if (site.space != Space::Local && site.space != Space::Param)
      sizes |= site.size;
  return std::countr_zero(sizes);
}

AccessChecker::AccessChecker(const Launch &launch)
    : granuleShift(getGranuleShift(launch.program)),
      sharedCells((launch.getSharedBytes() >> granuleShift) + 1) {
  for (const Window::Variable &array : launch.program.shared.variables) {
    uint64_t size =
        array.isDynamic ? launch.step.dynamicSharedBytes : array.size;
    sharedArrays.push_back(
        {.address = array.offset,
         .size = size,
         .writableSize = size,
         .name = array.name,
         .cells = &sharedCells[array.offset >> granuleShift]});
  }
}

Result<std::unique_ptr<AccessChecker>>
AccessChecker::create(const Launch &launch,
                      std::span<const LaunchBuffer> buffers) {
  std::unique_ptr<AccessChecker> checker(new AccessChecker(launch));
  checker->addBuffers(buffers);
  HLOGPU_TRY(checker->allocateCells());
  return checker;
}

void AccessChecker::addBuffers(std::span<const LaunchBuffer> given) {
  std::map<uint64_t, Region> starts;
  for (const LaunchBuffer &buffer : given) {
    Region &region = starts[buffer.view.getAddress()];
    if (region.name.empty() || buffer.view.size > region.size) {
      region.address = buffer.view.getAddress();
      region.size = buffer.view.size;
      region.name = buffer.name;
      region.written = buffer.view.written;
    }
    if (buffer.writable)
      region.writableSize = std::max(region.writableSize, buffer.view.size);
  }
  for (auto &entry : starts)
    buffers.push_back(std::move(entry.second));
}

/// Regions that overlap must share their cells.
Status AccessChecker::allocateCells() {
  for (auto first = buffers.begin(), last = first; first != buffers.end();
       first = last) {
    uint64_t end = first->address + 1;
    bool writable = false;
    for (; last != buffers.end() && last->address < end; ++last) {
      end = std::max(end, last->address + last->size);
      writable |= last->writableSize != 0;
    }
    if (!writable)
      continue;
    uint64_t origin = first->address >> granuleShift;
    Cell *cells =
        globalCells.emplace_back((end >> granuleShift) - origin + 1).data();
    if (!cells)
      return Status::error("out of memory for checking ", first->name);
    for (Region &region : std::span(first, last))
      region.cells = cells + ((region.address >> granuleShift) - origin);
  }
  return {};
}

uint64_t AccessChecker::addOrigin(DeviceAddress start) const {
  auto region = std::ranges::lower_bound(buffers, start, {}, &Region::address);
  return makeGlobalAddress({start, uint32_t(region - buffers.begin() + 1)});
}

/// An access belongs to the region that its pointer came from, even if it lands
/// in a neighbour. Only when that is unknown will any region do.
const AccessChecker::Region *AccessChecker::findRegion(const Request &request,
                                                       Pointer pointer) const {
  const std::vector<Region> &regions =
      request.space == Space::Shared ? sharedArrays : buffers;
  if (pointer.origin != 0)
    return pointer.origin <= regions.size() ? &regions[pointer.origin - 1]
                                            : nullptr;
  auto found = std::ranges::find_if(regions, [&](const Region &region) {
    return region.contains(pointer.address, request.size);
  });
  return found == regions.end() ? nullptr : &*found;
}

Status AccessChecker::observe(const Request &request) {
  for (LaneMask rest = request.lanes; rest != 0; rest &= rest - 1) {
    unsigned lane = std::countr_zero(rest);
    Pointer pointer = request.pointers[lane];
    const Region *region = findRegion(request, pointer);
    if (!region)
      return request.describeFault(
          lane, "is out of bounds of all of the launch's buffers");
    if (Status fault = check(request, lane, *region); !fault.ok())
      return request.describeFault(lane, pointer.address - region->address,
                                   region->name, region->size, fault.message());
  }
  return {};
}

Status AccessChecker::check(const Request &request, unsigned lane,
                            const Region &region) {
  const AccessSite &site = request.site;
  uint64_t address = request.pointers[lane].address;
  uint64_t offset = address - region.address;
  if (!region.contains(address, request.size))
    return Status::error("is out of bounds");
  if ((address & (site.size - 1)) != 0)
    return Status::error("is misaligned: it needs a multiple of ", site.size);
  if (site.writes() && offset + request.size > region.writableSize)
    return Status::error("writes a buffer that the launch may only read");

  bool initialized = true;
  if (region.cells) {
    uint64_t first =
        (address >> granuleShift) - (region.address >> granuleShift);
    uint64_t count = ((request.size - 1) >> granuleShift) + 1;
    for (Cell &cell : std::span(region.cells + first, count)) {
      if (request.space == Space::Shared && !races.isCurrent(cell.writer)) {
        // What an earlier block left is in another multiprocessor.
        cell = Cell();
        initialized = false;
      }
      HLOGPU_TRY(races.record(cell, request.firstThread + lane, site.kind));
    }
  }

  View bytes = {.size = request.size,
                .written = region.written ? region.written + offset : nullptr};
  if (site.reads() && !(initialized && bytes.isWritten()))
    return Status::error("reads unwritten memory");
  if (site.writes())
    bytes.setWritten();
  return {};
}
