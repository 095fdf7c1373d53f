"""Figures quoted from Son et al. 2014. They stand beside ours and are never used as ours."""

from cst2lib.scoring import Confusion

NOUN_TAGS = ("NN", "NNS", "NNP", "NNPS")

# Table 2: sentences and words for training, then for testing.
TABLE_2 = {"POS tagging": (38219, 912344, 5462, 129654), "Chunking": (8936, 211727, 2012, 47377)}
# Table 4: precision, recall, F.
TABLE_4 = {
    "CST²": (93.15, 94.49, 93.81),
    "CGP": (92.33, 93.79, 93.05),
    "CIP": (91.23, 92.71, 91.97),
}
TABLE_5 = Confusion(
    NOUN_TAGS, NOUN_TAGS, ((6480, 0, 3, 0), (2883, 4, 20, 1), (4141, 0, 361, 11), (127, 0, 1, 2))
)
# Table 6: F of other systems, as the paper cites them. The first three learn tasks jointly.
TABLE_6 = {
    "Collobert and Weston": 92.71,
    "Azuma and Matsumoto": 93.10,
    "Florian and Ngai": 93.12,
    "Zhang and others": 94.13,
    "Kudo and Matsumoto": 93.91,
    "Carreras and Márquez": 93.74,
}
# Fig. 3(b): the tagger's accuracy before and after consolidation.
START_POS_ACCURACY, END_POS_ACCURACY = 97.23, 45.11
# Figs. 4 and 5: F from a random start, for the numbers of nodes that the text gives.
RANDOM_START_F1 = {25: 91.53, 45: 90.94}
