/* Each prints its page on standard output. */
#pragma once

void print_manual(void);
void print_bash_completion(void);
void print_settings_page(void);
