/* Shows the application the module in the midst of a build, so that the source is read and optimised only once. */
#pragma once

namespace clang
{
class CompilerInstance;
}

namespace kiln
{

void requestPreview(int fd);

// Does nothing unless a preview is due. Call it before any other pass is added.
void addPreviewPass(clang::CompilerInstance &clang);

} // namespace kiln
