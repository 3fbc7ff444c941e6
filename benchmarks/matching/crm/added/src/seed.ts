import english from 'faker/locale/en';
import american from 'faker/locale/en_US';

english.seed(7);
american.seed(7);
