/* A stack as text, so that a process can hand it to a child in the environment.
 *
 * Each line is a frame, innermost first, and has four fields with tabs between them:
 *
 *   p  LINE    FILE  FUNCTION    of Python
 *   n  OFFSET  PATH  BUILD-ID    native; the last two are empty if they are as in the line before
 */
#pragma once

enum { STACK_TEXT_SIZE = 8192, PYTHON_FRAME_MARK = 'p', NATIVE_FRAME_MARK = 'n' };
