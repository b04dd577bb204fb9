/* The actions of client.exe that have files of their own. Each takes the words that follow its name. */
#pragma once

void check_dispatch(char **words);
void pretend_not_elevated(char **words);
void pretend_adapters(char **words);
void watch_handles(char **words);
